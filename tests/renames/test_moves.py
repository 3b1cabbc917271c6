"""A file that is named after a definition moves with it, and so do the paths that import it."""

import pytest

from tests.renames.checking import contents, git_apply, reviewed, sides, trust

CASES = {
    "a component": ("PriceTag", "CostLabel", None, {"ui/PriceTag.vue": "ui/CostLabel.vue"}, """
        #- ui/PriceTag.vue
        <template><b class="tag"/></template>
        #- Cart.vue
        <script>
        import «PriceTag|CostLabel» from "./ui/«PriceTag|CostLabel»"
        export default { components: { «PriceTag|CostLabel» } }
        </script>
        <template><p><«PriceTag|CostLabel»></«PriceTag|CostLabel»><«price-tag|cost-label» /></p></template>
        #- Page.vue
        <script setup>
        import Price from './ui/«PriceTag|CostLabel».vue'
        const later = () => import('./ui/«PriceTag|CostLabel».vue')
        </script>
        <template><Price /></template>
    """),
    "a component with a hyphen": ("PriceTag", "CostLabel", None, {"price-tag.svelte": "cost-label.svelte"}, """
        #- price-tag.svelte
        <b>1</b>
        #- Cart.svelte
        <script>import «PriceTag|CostLabel» from "./«price-tag|cost-label».svelte";</script>
        <«PriceTag|CostLabel» />
    """),
    "a function, but not a namesake's file": ("ui/Tag.tsx:Tag", "Label", ["file"], {"ui/Tag.tsx": "ui/Label.tsx"}, """
        #- ui/Tag.tsx
        import "./Tag.css";
        export function «Tag|Label»() { return <b />; }
        #- ui/index.ts
        export * from "./«Tag|Label».js";
        #- Tag.ts
        export const size = 1;
        #- a.test.tsx
        import { size } from "./Tag";
        import { «Tag|Label» } from "./ui/«Tag|Label»";
        jest.mock("./ui/«Tag|Label»");
    """),
    "a Dart library with a part": ("Cart", "TillRoll", ["file"], {"lib/cart.dart": "lib/till_roll.dart"}, """
        #- pubspec.yaml
        name: shop
        #- lib/cart.dart
        part 'lines.dart';
        class «Cart|TillRoll» {}
        #- lib/lines.dart
        part of '«cart|till_roll».dart';
        #- bin/main.dart
        import 'package:shop/«cart|till_roll».dart';
        main() => «Cart|TillRoll»();
    """),
    "a required file": ("LineItem", "Row", ["file"], {"line_item.rb": "row.rb"}, """
        #- line_item.rb
        class «LineItem|Row»; end
        #- cart.rb
        require_relative "«line_item|row»"
        «LineItem|Row».new
    """),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_there_and_back(engine, root, case):
    symbol, new_name, include, moved, text = CASES[case]
    before, after = sides(text)
    project = engine.add(root, before)
    plan = engine.plan_rename(project, symbol, new_name, include)
    assert (plan.conflicts, plan.moved) == ([], moved)
    git_apply(root, plan.patch)
    assert contents(root) == {moved.get(path, path): data for path, data in after.items()}
    trust(engine, root)
    engine.apply_rename(project, new_name, plan.definition.qualified_name, include)
    assert contents(root) == before


def test_a_path_that_no_import_resolves_is_for_review(engine, root):
    files = {"price-tag.vue": "<template><b/></template>", "a.js": "load('ui/price-tag')\nload('ui/price-tag-list')"}
    plan = engine.plan_rename(engine.add(root, files), "PriceTag", "CostLabel")
    assert reviewed(plan) == [("string", "a.js:1")]
    assert "If it is a page" in plan.render()


def test_the_advised_command_moves_a_file_only_if_it_must_move(engine, root):
    project = engine.add(root, {"Order.java": "public class Order {}", "Cart.ts": "export class Cart {}"})
    engine.add(root, {"app/models/story.rb": "class Story; end"})
    assert "Post --include file --apply" in engine.plan_rename(project, "Story", "Post").render()
    assert "Sale --include file --apply" in engine.plan_rename(project, "Order", "Sale").render()
    assert "Basket --apply" in engine.plan_rename(project, "Cart", "Basket").render()
