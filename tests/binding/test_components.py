from tests.binding.markers import listed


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


def test_a_vue_template_sees_what_script_setup_declares(check):
    check("""
        #- cart.ts
        export class Line { $0total() { return 1 } }
        export function $1money(n) {}

        #- Cart.vue
        <template>
          <li :key="line.«total»()" v-for="(line, money) in «2|lines»" @click="«3|open» = money; line.«total»()">
            {{ money }} {{ «4|title» }}
          </li>
          <p v-if="«3|open»" :«3|open» title="open">{{ `${«1|money»(1)}` }} {{ line.‹total›() }}</p>
          <Panel #default="{ ‹3|open› }" :wide="«3|open»">{{ open }}</Panel>
        </template>
        <script setup lang="ts">
        import { Line, «1|money» } from "./cart"
        const $2lines: Line[] = []
        let $3open = false
        const props = defineProps<{ $4title: string }>()
        console.log(props.«4|title»)
        </script>
        <style>p { color: v-bind(«3|open») }</style>
    """)


def test_vue_options_are_reached_from_the_template_and_through_this(check):
    check("""
        #- store.js
        export const getters = { $5isOpen() {} }
        export function save() {}

        #- Form.vue
        <template><form @submit.prevent="«save»" v-if="‹5|isOpen›">
        {{ «1|count» + «2|double» }} {{ «3|label» }}</form></template>
        <script>
        export default {
          props: ["$3label"],
          data() { return { $1count: this.«3|label».length } },
          computed: { ...mapGetters(["‹5|isOpen›"]), $2double() { return this.«1|count» * 2 } },
          watch: { «3|label»() { this.«save»() } },
          methods: { $0save: function () { [1].forEach(() => this.«1|count»++) } },
        }
        </script>
    """)


def test_a_component_is_a_definition_and_its_tags_are_uses(engine, root):
    project = engine.add(
        root,
        """
        #- parts/price-tag.vue
        <template><b>{{ unitPrice + cents }}</b></template>
        <script>export default { props: { unitPrice: Number }, data: () => ({ cents: 0 }) }</script>

        #- Setup.vue
        <script setup>
        import PriceTag from "./parts/price-tag.vue"
        </script>
        <template>
          <PriceTag :unit-price="1" />
          <price-tag>
          </price-tag>
        </template>

        #- Options.vue
        <template><shop-price unitPrice="2" /></template>
        <script>
        import Price from "./parts/price-tag"
        export default { components: { ShopPrice: Price } }
        </script>

        #- [...all].vue
        <template><price-tag /></template>
        """,
    )
    resolved = ["Setup.vue:2", "Setup.vue:5", "Setup.vue:6", "Setup.vue:7", "Options.vue:1", "Options.vue:3"]
    expected = dict.fromkeys([*resolved, "Options.vue:4"], "resolved") | {"[...all].vue:1": "possible"}
    assert listed(engine, project, "PriceTag") == expected
    uses = ["parts/price-tag.vue:1", "Setup.vue:5", "Options.vue:1"]
    assert listed(engine, project, "PriceTag.unitPrice") == dict.fromkeys(uses, "resolved")
    assert listed(engine, project, "PriceTag.cents") == {"parts/price-tag.vue:1": "resolved"}
    assert engine.get_outline(project, "[...all].vue").render().endswith("<[...all]>")
    callers = engine.trace_calls(project, "PriceTag", direction="callers").render()
    assert "Setup Setup.vue:5,6" in callers


def test_svelte_blocks_stores_and_runes(check):
    check("""
        #- shop.js
        export const $0cart = writable([])
        export class Line { $1total() {} }
        export function $2fade(node) {}

        #- Badge.svelte
        <script>export let $3count = 0</script>
        {«3|count»}

        #- Cart.svelte
        <script>
          import { «cart», Line, «2|fade» } from "./shop.js"
          import Badge from "./Badge.svelte"
          let $4lines = $state([new Line()])
          $: size = $«cart».length
        </script>
        <p class="a {$«cart» ? "b" : '}'}" use:«2|fade»>it's cart</p>
        {#each «4|lines» as cart, i (cart.«1|total»())}
          {@const fade = cart}{fade.«1|total»()}
        {:else}{«cart»}{/each}
        {#await load() then { ‹2|fade› }}{fade}{/await}
        {#snippet row(lines)}{lines}{/snippet}
        <Badge «3|count»={«4|lines».length} {...«2|fade»} />
    """)


def test_astro_markup_inside_an_expression_keeps_its_scope(check):
    check("""
        #- posts.ts
        export class Post { $0title() {} }
        export function $1slug(post) {}

        #- Card.astro
        ---
        interface Props { $2wide: boolean }
        ---
        <slot />

        #- index.astro
        ---
        import Card from "./Card.astro"
        import { Post, «1|slug» } from "./posts"
        const posts: Post[] = []
        ---
        <a href=`/${«1|slug»(1)}`>slug</a>
        {posts.length < 9 && posts.map((post) => (
          <!-- slug(post) -->
          <img alt={post.«title»()}>
          <Card «2|wide»>it's {[1].map(slug => <b>{slug}</b>)} {«1|slug»(post)}</Card>
        ))}
    """)
