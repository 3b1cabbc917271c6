import pytest

from code_context import limits
from code_context.errors import Ambiguous, NotFound

SHOP = """
    #- shop/storage.py
    def checksum(data): ...

    class Storage:
        def __init__(self):
            self.open()
        def open(self): ...
        def save(self, data):
            return self.write(data)
        def write(self, data): ...

    class Disk(Storage):
        def write(self, data):
            checksum(data)
            super().write(data)
    #- shop/orders.py
    from shop.storage import Storage, checksum

    def place(order):
        Storage().save(order)

    def archive(anything):
        anything.save(1)

    def verify(items):
        return map(checksum, items)

    def checkout(order):
        place(order)
    #- shop/other.py
    def checksum(): ...
    def unrelated():
        checksum()
"""


def steps(trace):
    return [(it.depth, it.symbol and it.symbol.qualified_name, it.certainty, it.how) for it in trace.steps]


def test_callers_form_a_tree_with_guesses_marked(engine, root):
    trace = engine.trace_calls(engine.add(root, SHOP), "Storage.save")
    assert steps(trace) == [
        (1, "place", "resolved", "call"),
        (2, "checkout", "resolved", "call"),
        (1, "archive", "possible", "call"),
    ]
    assert "? archive shop/orders.py:7: anything.save(1)" in trace.render()


def test_callers_come_through_base_methods_and_callbacks_but_not_namesakes(engine, root):
    trace = engine.trace_calls(engine.add(root, SHOP), "shop/storage.py:checksum", depth=2)
    assert steps(trace) == [
        (1, "Disk.write", "resolved", "call"),
        (2, "Storage.save", "possible", "call"),
        (1, "verify", "resolved", "value"),
    ]
    assert trace.steps[1].through == "Storage.write"


def test_a_constructor_is_called_through_its_class(engine, root):
    trace = engine.trace_calls(engine.add(root, SHOP), "Storage.__init__", depth=1)
    assert steps(trace) == [(1, "place", "resolved", "call")]


def test_callees_are_in_calling_order_and_pass_through_overrides(engine, root):
    trace = engine.trace_calls(engine.add(root, SHOP), "place", "callees")
    assert steps(trace) == [
        (1, "Storage", "resolved", "call"),
        (2, "Storage.open", "resolved", "call"),
        (1, "Storage.save", "resolved", "call"),
        (2, "Storage.write", "resolved", "call"),
        (2, "Disk.write", "possible", "override"),
        (3, "checksum", "resolved", "call"),
        (3, "Storage.write", "resolved", "call"),
    ]


def test_a_path_is_ordered_and_is_found_in_either_direction(engine, root):
    project = engine.add(root, SHOP)
    forward = engine.trace_calls(project, "checkout", to="shop/storage.py:checksum")
    assert [(name, certainty) for _, name, certainty, _ in steps(forward)] == [
        ("place", "resolved"),
        ("Storage.save", "resolved"),
        ("Disk.write", "possible"),
        ("checksum", "resolved"),
    ]
    backward = engine.trace_calls(project, "shop/storage.py:checksum", to="checkout")
    assert (backward.steps, backward.is_reversed, forward.is_reversed) == (forward.steps, True, False)
    assert "No chain of calls found" in engine.trace_calls(project, "checkout", to="unrelated").render()


@pytest.mark.parametrize(("folder", "end"), [("site", "greeting"), ("tests", "home")])
def test_a_path_crosses_a_stored_callback_and_a_router(engine, root, folder, end):
    files = """
        #- web/server.py
        def guarded(function):
            return function

        class Server:
            def load(self):
                inner = self.respond
                wrapped = guarded(inner)
                self.chain = wrapped
            def __call__(self, request):
                return self.chain(request)
            def respond(self, request):
                view = self.router.resolve(request)
                return view(request)
        #- site/urls.py
        from django.urls import path
        from site_views import home
        urlpatterns = [path("home/", home)]
        #- site_views.py
        def home(request):
            return greeting()
        def greeting(): ...
    """
    trace = engine.trace_calls(engine.add(root, files.replace("site/", f"{folder}/")), "Server.__call__", to=end)
    hops = [
        (1, "Server.respond", "possible", "stored"),
        (2, "home", "possible", "route"),
        (3, "greeting", "resolved", "call"),
    ]
    assert steps(trace) == (hops if end == "greeting" else hops[:2])
    assert f"handles ANY /home/, {folder}/urls.py:3" in trace.render()


def test_guesses_are_ordered_by_what_the_receiver_is_called(engine, root):
    types = "".join(f"class {name}:\n    def save(self): ...\n" for name in ("Order", "Form", "Disk", "Draft"))
    callers = "".join(f"def with_{it}({it}):\n    {it}.save()\n" for it in ("form", "thing", "order"))
    top = "def top():\n    with_order(1), with_thing(1)\n"
    trace = engine.trace_calls(engine.add(root, {"a.py": types + callers + top}), "Order.save")
    assert [name for _, name, _, _ in steps(trace)] == ["with_order", "top", "with_thing", "with_form"]


def test_a_plain_word_on_an_unknown_receiver_is_no_module_function_and_a_property_is_one_callee(engine, root):
    files = """
        #- a.py
        def update(): ...
        class App:
            @property
            def debug(self): ...
            @debug.setter
            def debug(self, value): ...
            def run(self, headers):
                headers.update(self.debug)
    """
    assert steps(engine.trace_calls(engine.add(root, files), "run", "callees")) == [
        (1, "App.debug", "resolved", "call")
    ]


def test_a_cycle_ends_and_is_marked(engine, root):
    project = engine.add(root, {"a.py": "def ping():\n    pong()\ndef pong():\n    ping()\n"})
    for direction in ("callers", "callees"):
        trace = engine.trace_calls(project, "ping", direction, depth=10)
        assert [(it.symbol.qualified_name, it.is_repeat) for it in trace.steps] == [("pong", False), ("ping", True)]
    assert [name for _, name, _, _ in steps(engine.trace_calls(project, "ping", to="ping"))] == ["pong", "ping"]


def test_a_huge_fan_in_is_counted_and_can_be_paged(engine, root):
    callers = "".join(f"def caller_{n}():\n    hub()\n" for n in range(450))
    tests = "from a import hub\n" + "".join(f"def test_{n}():\n    hub()\n" for n in range(20))
    project = engine.add(root, {"a.py": f"def hub(): ...\n{callers}", "test_a.py": tests})
    first = engine.trace_calls(project, "hub", token_budget=300)
    assert len(first.render()) <= 1200
    assert "cut to fit" not in first.render()
    assert (len(first.steps) + first.omitted, first.test_callers) == (450, 20)
    second = engine.trace_calls(project, "hub", cursor=first.next_cursor)
    assert second.steps[0].symbol.qualified_name == f"caller_{len(first.steps)}"


def test_field_case_14_a_chain_of_2000_calls_ends_and_says_that_it_was_cut(engine, root):
    chain = "".join(f"def step_{n}():\n    step_{n + 1}()\n" for n in range(2000)) + "def step_2000(): ...\n"
    project = engine.add(root, {"chain.py": chain})
    far = engine.trace_calls(project, "step_0", to="step_2000")
    assert (far.steps, far.is_complete) == ([], False)
    assert len(engine.trace_calls(project, "step_0", to="step_30").steps) == 30


def test_the_limit_on_work_is_reported(engine, root, monkeypatch):
    files = {f"user_{n}.py": "from a import hub\nhub()\n" for n in range(8)} | {"a.py": "def hub(): ...\n"}
    monkeypatch.setattr(limits, "WALKED_FILES", 3)
    trace = engine.trace_calls(engine.add(root, files), "hub")
    assert (len(trace.steps), trace.is_complete) == (3, False)
    assert "incomplete" in trace.render()


def test_an_unclear_symbol_offers_choices(engine, root):
    project = engine.add(root, SHOP)
    with pytest.raises(Ambiguous, match=r"shop/other\.py:1:checksum, shop/storage\.py:1:checksum"):
        engine.trace_calls(project, "checksum", to="checkout")
    with pytest.raises(NotFound, match="Close: checkout"):
        engine.trace_calls(project, "chekout")


def test_a_path_is_followed_back_through_a_base_method(engine, root, monkeypatch):
    """The start calls so much else that the forward search alone would run out."""
    asides = "".join(f"def aside_{n}(): ...\n" for n in range(100))
    start = "def start():\n" + "".join(f"    aside_{n}()\n" for n in range(100)) + "    fetch()\n"
    rest = """
class Handler:
    def send(self): ...
class Http(Handler):
    def send(self): ...
def dispatch(handler: Handler):
    handler.send()
def fetch():
    dispatch(None)
"""
    monkeypatch.setattr(limits, "WALKED_FILES", 200)
    trace = engine.trace_calls(engine.add(root, {"a.py": asides + start + rest}), "start", to="Http.send")
    assert steps(trace) == [
        (1, "fetch", "resolved", "call"),
        (2, "dispatch", "resolved", "call"),
        (3, "Http.send", "possible", "override"),
    ]


def test_two_definitions_each_have_their_tree(engine, root):
    files = {"a.py": "def run(): ...\ndef start():\n    run()\n", "b.py": "def run(): ...\n"}
    assert engine.trace_calls(engine.add(root, files), "run").render().split("\n") == [
        *("callers of run a.py:1", "start a.py:3: run()", "callers of run b.py:1: none in code")
    ]


def test_what_may_call_it_from_outside_the_code_is_shown(engine, root):
    files = {"a.py": "def label(): ...\n", "job.html": "{{ label() }} {{ other() }}\n", ".env": "A=1\n"}
    project = engine.add(root, files)
    assert engine.trace_calls(project, "label").render().split("\n") == [
        *("callers of label a.py:1: none in code", "not traced, but holding the name", "  job.html"),
        *("    1 {{ label() }} {{ other() }}", "Not searched: .env"),
    ]
    undefined = engine.trace_calls(project, "other")
    assert (undefined.symbol, [it.path for it in undefined.mentions]) == (None, ["job.html"])
