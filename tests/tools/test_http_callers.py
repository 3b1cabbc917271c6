import pytest

from tests.support import split_files

SHOP = """
    #- api/app.py
    from fastapi import FastAPI
    app = FastAPI()

    def store(cart): ...

    @app.post("/api/carts/empty")
    def empty_cart():
        return store(None)

    @app.post("/api/carts/{cart_id}")
    def save_cart(cart_id: int):
        return empty_cart()

    @app.get("/api/carts/{cart_id}")
    def read_cart(cart_id: int): ...

    #- api/tests/test_carts.py
    ROOT = "/api"
    def test_empty(client):
        url = f"{ROOT}/carts/empty?force=1"
        client.post(url)
    def test_read(client):
        client.get("/api/carts/%d" % 7)

    #- web/cart.ts
    export function clear() {
      return fetch("/api/carts/empty", { method: "POST" })
    }
    export function onClick() { clear() }
    export const load = (id: number) => axios.get(`https://shop.example/api/carts/${id}`)
    export const save = (id: number) => send(config, { method: "POST", url: "/api/carts/{cart_id}" })
    export const wipe = () => api.post(base() + "carts/empty")
    export const other = () => new Map().get("empty")

    #- README.md
    Send `POST /api/carts/empty` to start again.
"""


@pytest.mark.parametrize(
    ("route", "callers"),
    [
        ("POST /api/carts/empty", {"web/cart.ts:2": "resolved", "api/tests/test_carts.py:4": "resolved"}),
        ("get /api/carts/7", {"web/cart.ts:5": "resolved", "api/tests/test_carts.py:6": "resolved"}),
        ("POST /api/carts/:id", {"web/cart.ts:6": "resolved"}),
    ],
)
def test_a_route_or_a_url_lists_its_callers(engine, root, route, callers):
    found = engine.find_references(engine.add(root, SHOP), route).references
    assert {f"{it.path}:{it.line}": it.certainty for it in found if it.certainty == "resolved"} == callers


def test_an_unknown_base_is_possible_and_other_lines_are_mentions(engine, root):
    answer = engine.find_references(engine.add(root, SHOP), "POST /api/carts/empty")
    assert [it.line for it in answer.references if it.certainty == "possible"] == [7]
    assert "README.md" in {it.path for it in answer.mentions}
    assert [it.handler for it in answer.routes] == ["empty_cart"]


def test_impact_reaches_the_front_end_and_the_tests(engine, root):
    answer = engine.analyze_impact(engine.add(root, SHOP), symbol="store").model_dump_json()
    assert "onClick" in answer
    assert "test_empty" in answer
    assert "test_read" not in answer


def test_a_trace_runs_from_a_button_to_the_store(engine, root):
    project = engine.add(root, SHOP)
    down = engine.trace_calls(project, "onClick", direction="callees", depth=3)
    assert [(it.symbol.qualified_name, it.how) for it in down.steps] == [
        ("clear", "call"),
        ("empty_cart", "request"),
        ("store", "call"),
    ]
    up = engine.trace_calls(project, "GET /api/carts/{cart_id}", direction="callers", depth=1)
    assert "load" in [it.symbol.qualified_name for it in up.steps]


def test_a_flow_starts_at_the_urls_own_handler(engine, root):
    answer = engine.get_context(engine.add(root, SHOP), "How does POST /api/carts/empty flow to the store?")
    assert [it.symbol for it in answer.code if it.step] == ["empty_cart", "store"]


def test_a_routes_name_calls_it(engine, root):
    files = """
        #- site/urls.py
        from django.urls import path
        def checks(request): ...
        urlpatterns = [path("checks/<uuid:code>/", checks, name="hc-checks")]
        #- site/views.py
        def leave(code):
            return redirect("hc-checks", code), reverse("hc-checks-old")
        #- templates/menu.html
        <a href="{% url 'hc-checks' code %}">
        <a class="hc-checks">
    """
    found = engine.find_references(engine.add(root, files), "/checks/<uuid>/").references
    assert [(it.path, it.line) for it in found] == [("site/views.py", 2), ("templates/menu.html", 1)]


NOTES = """
    #- app.py
    from flask import Flask
    app = Flask(__name__)
    @app.post("/api/notes/<int:id>")
    def save(id): ...
    @app.get("/api/notes/<int:id>")
    def read(id): ...
    @app.post("/api/notes/<int:id>/pin")
    def pin(id): ...
    #- web/client.js
    export const api = axios.create({ baseURL: process.env.API || "/api" })
"""


@pytest.mark.parametrize(
    ("path", "text", "certainty"),
    [
        ("web/a.js", 'import { api } from "./client"; api.post(`/notes/${id}`)', "resolved"),
        ("web/a.js", "props.http.post(`/notes/${id}`)", "possible"),
        ("web/a.js", 'apiFetch("/api/notes/" + id, { method: "POST" })', "resolved"),
        ("web/a.js", "fetch(`/api/notes/${id}`, options)", "possible"),
        ("web/a.js", "fetch(`/api/notes/${id}`, { method, body })", "possible"),
        ("web/a.js", "fetch(`/api/notes/${id}`, { headers })", None),
        ("web/a.js", 'const url = id ? `/api/notes/${id}` : "/new"; axios.post(url)', "resolved"),
        ("web/a.js", 'axios.post("https://api.vendor.com/api/notes/1")', "possible"),
        ("web/a.js", 'axios.post("http://localhost:8000/api/notes/1")', "resolved"),
        ("web/a.jsx", 'const a = <form method="post" action={`/api/notes/${id}`}></form>', "resolved"),
        ("web/a.js", 'fetch(new URL(`/api/notes/${id}`, base), { method: "POST" })', "resolved"),
        ("web/a.js", 'this.request({ path: "/api/notes/{id}".replace("{id}", id), method: "POST" })', "resolved"),
        (
            "a.go",
            'package a\nfunc f() { http.NewRequest("POST", fmt.Sprintf("%s/api/notes/%d", b, i), nil) }',
            "resolved",
        ),
        ("A.java", 'class A { void f() { rest.exchange("/api/notes/{id}", HttpMethod.POST, e); } }', "resolved"),
        ("spec/a_spec.rb", 'post "/api/notes/#{note.id}", params: {}', "resolved"),
        ("templates/a.html", '<form action="/api/notes/{{ note.id }}" method="POST"></form>', "resolved"),
        ("templates/a.html", '<form action="/api/notes/{{ note.id }}"></form>', None),
        ("templates/a.html", '<button hx-post="/api/notes/{{ note.id }}">', "resolved"),
        ("templates/a.html", "<script>fetch('/api/notes/' + id, {method: 'POST'});</script>", "resolved"),
        ("app/views/a.html.erb", "<script>$.post('/api/notes/<%= note.id %>')</script>", "resolved"),
    ],
)
def test_ways_to_send_a_request(engine, root, path, text, certainty):
    project = engine.add(root, split_files(NOTES) | {path: text})
    found = engine.find_references(project, "POST /api/notes/1").references
    assert [(it.path, it.certainty) for it in found] == ([(path, certainty)] if certainty else [])


def test_other_routes_lines_are_no_mentions(engine, root):
    lines = ["fetch(`/api/notes/${id}`)", "show(`/api/notes/${id}/pin`)", "show(`/api/notes/${id}`)"]
    project = engine.add(root, split_files(NOTES) | {"web/a.js": "\n".join(lines)})
    found = engine.find_references(project, "POST /api/notes/1").mentions
    assert [(it.path, it.line) for it in found] == [("web/a.js", 3)]


def test_only_what_may_be_the_routes_url_is_a_mention(engine, root):
    files = """
        #- app.py
        from flask import Flask
        app = Flask(__name__)
        @app.get("/posts")
        def posts(): ...
        @app.get("/admin/posts")
        def all_posts(): ...
        @app.get("/<a>/<b>")
        def page(a, b): ...
        #- web/a.js
        show("/posts?page=2")
        show("/behind-a-proxy/posts")
        show(`${base}/posts`)
        show("/admin/posts")
        import posts from "../posts"
        table("posts")
        load("app/views/posts")
        load("/static/posts.css")
        show("https://vendor.com/blog/posts")
    """
    assert [it.line for it in engine.find_references(engine.add(root, files), "/posts").mentions] == [1, 2, 3]


def test_springs_test_clients_leave_out_the_context_path(engine, root):
    files = """
        #- src/main/resources/application.properties
        server.servlet.context-path=/shop
        #- src/main/java/Pets.java
        @RestController class Pets {
          @PostMapping("/pets/{id}") void save() {}
        }
        #- src/test/java/PetsTest.java
        class PetsTest { void run() {
          mvc.perform(post("/pets/{id}", 1));
          web.post().uri("/pets/1").exchange();
          web.method(HttpMethod.POST).uri("/shop/pets/1");
          web.get().uri("/pets/1");
        } }
    """
    found = engine.find_references(engine.add(root, files), "POST /shop/pets/1").references
    assert [(it.line, it.certainty) for it in found] == [(2, "resolved"), (3, "resolved"), (4, "resolved")]


def test_aspnet_ignores_case_and_links_by_action_and_page(engine, root):
    files = """
        #- Program.cs
        options.Conventions.Add(new RouteTokenTransformerConvention(new SlugifyTransformer()));
        #- Controllers/OrderController.cs
        [Route("[controller]/[action]")]
        public class OrderController { public void MyOrders() {} }
        #- Pages/Basket/Pay.cshtml
        @page
        <a asp-controller="Order" asp-action="MyOrders">
        #- Pages/Index.cshtml
        <a asp-page="/Basket/Pay">
        <a asp-page="Pay">
        #- tests/OrderTests.cs
        class OrderTests { void Run() { client.GetAsync("order/my-orders"); client.GetAsync("/basket/pay"); } }
    """
    project = engine.add(root, files)
    for url, link in {
        "/order/my-orders": ("Pages/Basket/Pay.cshtml", 2),
        "/basket/pay": ("Pages/Index.cshtml", 1),
    }.items():
        found = engine.find_references(project, url).references
        assert {(it.path, it.line) for it in found} == {link, ("tests/OrderTests.cs", 1)}
