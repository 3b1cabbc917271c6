import pytest


def test_references_follow_an_alias_but_not_a_namesake(check):
    check("""
        #- billing/tax.py
        def $0rate(region): ...

        #- billing/invoice.py
        from billing.tax import «rate» as tax_rate
        due = 100 * «tax_rate»("EU")

        #- shipping.py
        def rate(parcel): ...
        cost = rate("small")
    """)


def test_locals_and_parameters_shadow_a_global(check):
    check("""
        #- app.py
        def $0load(): ...

        def by_parameter(load):
            return load()

        def by_assignment():
            load = dict
            return load()

        def by_later_assignment():
            def inner():
                return load()
            load = dict

        def by_comprehension():
            first = [load for load in range(3)]
            return «load»()

        class Cache:
            def load(self): ...
            refresh = load
            def fill(self, default=load):
                return «load»()

        callback = lambda load: load()
        named = dict(load=1)
        text = "load()"  # load()
        shown = f"{«load»()}"
    """)


def test_self_super_and_the_resolution_order(check):
    check("""
        #- models.py
        class Base:
            def $0save(self): ...
            def touch(self):
                self.‹1,2|«save»›()

        class Left(Base): ...

        class Right(Base):
            def $1save(self):
                super().«save»()

        class Both(Left, Right):
            def run(self):
                self.‹«1|save»›()

        class Logged:
            def $2save(self): ...

        class Entry(Logged, Base): ...

        class Draft:
            def save(self): ...
            def run(self):
                self.save()

        Left().«save»()
        Base.«save»(Left())
    """)


def test_receivers_typed_by_annotation_constructor_field_and_return(check):
    check("""
        #- orders.py
        from typing import Optional, Self

        class Order:
            def $0ship(self): ...
            @classmethod
            def create(cls):
                return cls()
            def copy(self) -> Self: ...
            def __enter__(self):
                return self

        class Parcel:
            def ship(self): ...

        def latest() -> "Optional[Order]": ...
        async def fetch() -> Order | None: ...

        class Queue:
            waiting: dict[str, list[Order]]
            def __init__(self, first: Order):
                self.first = first
                self.parcel = Parcel()
            @property
            def head(self):
                return self.first
            async def run(self, anything):
                self.first.«ship»()
                self.head.«ship»()
                self.parcel.‹ship›()
                latest().«ship»()
                (await fetch()).«ship»()
                Order.create().copy().«ship»()
                for name, orders in self.waiting.items():
                    orders[0].«ship»()
                with Order() as order:
                    order.«ship»()
                anything.‹ship›()
                getattr(anything, "‹ship›")()
                if isinstance(anything, Order):
                    anything.«ship»()
    """)


def test_decorators_annotations_bases_and_callbacks_are_uses(check):
    check("""
        #- kinds.py
        def $0cached(function): ...
        class $1Shape: ...

        @«cached»
        def area(shape: «1|Shape») -> None: ...
        def many() -> "list[«1|Shape»]": ...
        class Circle(«1|Shape»): ...
        wrapped = map(«cached», [])
    """)


def test_calling_a_class_uses_the_constructor_that_it_inherits(check):
    check("""
        #- errors.py
        class Problem:
            def $0__init__(self, text): ...
            def copy(self):
                return self.«__class__»("copy")
            @classmethod
            def blank(cls):
                return «cls»("")
        class Minor(Problem): ...
        class Major(Problem):
            def __init__(self):
                super().«__init__»("major")

        #- app.py
        from errors import Major, Minor, Problem as Fault
        «Fault»("a")
        «Minor»("b")
        Major()
    """)


def test_a_field_is_one_attribute_wherever_it_is_assigned(check):
    check("""
        #- views.py
        import enum

        class View:
            def __init__(self):
                self.$0request = None
        class Page(View):
            def setup(self, request):
                self.«request» = request
                return self.«request»

        class Colour(enum.Enum):
            RED = 1
            def $1label(self): ...
        Colour.RED.«1|label»()
    """)


def test_a_function_defined_in_both_branches_has_the_use_in_each(check):
    check("""
        #- wrap.py
        def wrap(is_async):
            if is_async:
                async def $0wrapper(): ...
            else:
                def $1wrapper(): ...
            return «0,1|wrapper»
    """)


def test_a_pytest_fixture_is_used_by_name_and_types_its_parameter(check):
    check("""
        #- shop.py
        class Cart:
            def $0total(self): ...

        #- tests/conftest.py
        import pytest
        from shop import Cart
        @pytest.fixture
        def $1cart():
            yield Cart()

        #- tests/unit/test_cart.py
        def test_total(‹1|cart›, tmp_path):
            cart.«total»()
        def helper(cart):
            cart.‹total›()
    """)


def test_each_name_of_a_chained_assignment_is_a_member(check):
    check("""
        #- session.py
        class Null:
            clear = $0pop = None
        Null().«pop»
    """)


def test_a_protocol_is_implemented_by_having_its_methods(check):
    check("""
        #- handlers.py
        from typing import Protocol
        class Handler(Protocol):
            def download(self, request): ...
        class Http:
            def $0download(self, request, retries=1): ...
        class Archive:
            def $1download(self): ...
        def fetch(handler: Handler):
            handler.‹download›(1)
    """)


def test_a_bracket_left_open_hides_nothing_after_it(check):
    check("""
        #- tax.py
        def $0tax(region): ...
        class Cart:
            def new(self, a):
                x = «tax»(
            def $1later(self):
                return «tax»("(")

        def half(a,
            x = max(

        def $2last():
            return Cart().«1|later»()
        «2|last»()
    """)


def test_cycles_of_imports_bases_and_values_end(check):
    check("""
        #- a.py
        from b import *
        from b import Second, loop
        class First(Second):
            def $0run(self): ...
        def again():
            return again()
        again().‹run›()
        loop.‹run›()
        First().«run»()

        #- b.py
        from a import *
        from a import First, loop
        class Second(First): ...
    """)


@pytest.mark.parametrize("unfinished", ["def new(a,\n    x = tax(", "rates = [tax(1),", "print('(', tax({'a': 1"])
def test_a_bracket_left_open_hides_no_later_definition(engine, root, unfinished):
    later = "def later():\n    return tax(9)\n\n\nclass Last:\n    def method(self): ...\n"
    project = engine.add(root, {"a.py": f"def tax(n): ...\n\n\n{unfinished}\n\n\n{later}"})
    assert [each.qualified_name for each in engine.find_symbol(project, "method").symbols] == ["Last.method"]
    uses = engine.find_references(project, "tax").references
    assert ("later", "resolved") in [(use.symbol, use.certainty) for use in uses]


def test_type_parameters_with_defaults_and_other_new_syntax(check):
    check("""
        #- shelf.py
        lazy from kitchen import «2|Cup», Jar
        class Shelf[T = «2|Cup», *Rest = *tuple[int, str], **P = [int]]:  # [a = b]
            def take(self) -> T: ...
        def first[T: Jar = Jar](items: list[T], label="[T = x]") -> T: ...
        type $3Row[T = «2|Cup»] = list[T]
        def use(shelf: Shelf[Jar], row: «3|Row»[Jar], mock):
            shelf.take().«1|rinse»()
            row[0].«1|rinse»()
            type(mock).‹0,1|rinse› = None

        #- kitchen.py
        class $2Cup:
            def $0rinse(self): ...
        class Jar:
            def $1rinse(self): ...
    """)


def test_only_a_local_with_one_value_rules_a_namesake_out(check):
    check("""
        #- sinks.py
        class Disk:
            def $0flush(self): ...
        class Cloud:
            def $1flush(self): ...

        def once():
            sink = Cloud()
            sink.«1|flush»()

        def looped(jobs):
            sink = Cloud()
            for job in jobs:
                sink.‹«1|flush»›()
                sink = job

        def matched(kind):
            match kind:
                case "disk":
                    sink = Disk()
                case _:
                    sink = Cloud()
            sink.«0,1|flush»()

        def collected(other):
            sinks = [Cloud()]
            sinks.append(other)
            sinks[-1].‹«1|flush»›()
    """)


def test_a_keyword_is_a_use_of_the_field_that_it_sets_and_not_of_a_parameter(check):
    check("""
        #- people.py
        from dataclasses import dataclass, replace
        from orm import Model

        @dataclass
        class Base:
            $0email: str
        class User(Base): ...
        class Account(Model):
            $1email = None
        class Letter:
            def __init__(self, email):
                self.$2email = email
        def send(email): ...

        user = User(«email»="a")
        Account(«1|email»="a")
        Letter(email="a")
        send(email="a")
        sorted([], email="a")
        replace(user, ‹0,1,2|email›="b")
        Account.objects.filter(‹0,1,2|email›="b")
    """)
