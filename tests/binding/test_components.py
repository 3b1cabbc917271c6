def test_a_components_script_is_read_at_the_files_own_offsets(check):
    check("""
        #- money.js
        export function $0format(n) {}

        #- Price.vue
        <!-- <script>format(0)</script> -->
        <template><b title="é">format</b></template>
        <script setup lang="ts" generic="T extends Array<string>">import { «format» } from "./money.js"
        const $1text: string = «format»(1)
        </script>
        <script>console.log(«1|text»)</script>

        #- Price.svelte
        <h1>é</h1><script>import { «format» as show } from "./money.js"; «show»(2)</script>
    """)
