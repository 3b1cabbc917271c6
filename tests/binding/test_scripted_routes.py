"""The routes of Rails, Flask, Django's REST framework and Express, and the code that asks for them by name."""

import pytest

from code_context.errors import NotFound

RAILS = """
    #- config/routes.rb
    Rails.application.routes.draw do
      concern(:flaggable) { post :flag, on: :member }
      namespace :admin do
        resources :posts, only: [:index, :create], concerns: :flaggable
        draw :reports
      end
      scope "(:locale)", module: :shop do
        resources :categories, path: "kinds", param: :slug, only: :edit do
          resources :notes, only: %i[new destroy], shallow: true
        end
      end
      resource :profile, only: :show do
        get :history
      end
      get "in" => "sessions#new", :as => :login
      get "posts/drafts"
    end
    #- config/routes/reports.rb
    get "sales", to: "/reports#sales"
    #- app/controllers/posts_controller.rb
    class PostsController
      def index; end
    end
    #- app/controllers/admin/posts_controller.rb
    class Admin::PostsController < Admin::BaseController
      def create; end
    end
    #- app/controllers/admin/base_controller.rb
    class Admin::BaseController
      def index; end
    end
    #- app/views/menu.html.erb
    <%= link_to "All", admin_posts_path %>
    <%= button_to "Add", admin_posts_url, method: :post %>
    <%= form_with url: admin_posts_path do %><% end %>
    <%= link_to "Edit", edit_category_path(kind) %>
    <%= link_to "Sales", admin_sales_path %> <%# login_path %>
    #- test/controllers/admin/posts_controller_test.rb
    post :create
    get "/admin/posts.json"
    get "/kinds/tea/edit", params: { url: "/elsewhere" }
    #- test/controllers/posts_controller_test.rb
    post :create
"""
FLASK = """
    #- app/__init__.py
    from flask import Flask
    def create():
        app = Flask(__name__)
        from .blog import bp as blog
        from .shop import bp as shop
        app.register_blueprint(blog, url_prefix="/news")
        app.register_blueprint(shop)
    #- app/blog/__init__.py
    from flask import Blueprint
    bp = Blueprint("blog", __name__, url_prefix="/blog")
    #- app/blog/views.py
    from . import bp
    @bp.route("/<int:id>")
    def show(id):
        return url_for(".show"), url_for("shop.item")
    #- app/shop/__init__.py
    from flask import Blueprint
    bp = Blueprint("shop", __name__, url_prefix="/shop")
    #- app/shop/views.py
    from app.shop import bp
    @bp.route("/<int:id>", endpoint="item")
    def show(id): ...
    #- app/templates/menu.html
    <a href="{{ url_for('blog.show', id=1) }}">
    <a href="{{ url_for('.show', id=1) }}">
"""
DJANGO = """
    #- site/urls.py
    from django.urls import include, path
    from site.routers import router
    urlpatterns = [path("api/", include(router.urls)), path("a/", include("a.urls")), path("b/", include("b.urls"))]
    #- site/routers.py
    from rest_framework.routers import SimpleRouter
    from site.views import Pets
    router = SimpleRouter()
    router.register("pets", Pets)
    #- site/views.py
    from rest_framework import mixins, viewsets
    class Pets(mixins.DestroyModelMixin, mixins.RetrieveModelMixin,
               viewsets.GenericViewSet):
        queryset = Pet.objects.all()
        lookup_field = "slug"
        def list(self, request): ...
        @action(detail=True, methods=["post"], url_path="feed-now")
        def feed_now(self, request, slug): ...
    #- a/urls.py
    app_name = "a"
    urlpatterns = [path("", first, name="index")]
    #- b/urls.py
    app_name = "b"
    urlpatterns = [path("", second, name="index"), re_path(r"^(?P<tag>[^/]+)/feed/?$", feed)]
    #- site/tests.py
    client.post(reverse("pet-feed-now", args=["rex"]))
    client.get("/api/pets/")
    reverse("a:index")
    reverse("b:index")
    client.get("/b/tea/feed")
    client.delete(reverse("pet-detail", args=["rex"]))
    client.get(reverse("pet-detail", args=["rex"]))
"""
EXPRESS = """
    #- app.js
    const express = require("express")
    const routes = require("./routes")
    express().use("/v1", routes)
    #- routes/index.js
    const users = require("./users")
    const tags = require("./tags")
    const router = express.Router()
    const table = [{ path: "/users", route: users }]
    table.forEach((row) => router.use(row.path, row.route))
    router.use(tags)
    module.exports = router
    #- routes/users.js
    const router = express.Router()
    router.route("/:id").get(auth(), read).delete(remove)
    module.exports = router
    #- routes/tags.js
    const router = express.Router()
    router.get("/tags/:page?", list)
    module.exports = router
    #- tests/app.test.js
    request(app).delete(`/v1/users/${id}`).expect(204)
    request(app).get("/v1/tags")
"""
ROUTES = {
    RAILS: [
        "POST /admin/posts/:id/flag Admin.PostsController.flag",
        "GET /admin/posts Admin.BaseController.index",
        "POST /admin/posts Admin.PostsController.create",
        "GET /admin/sales ReportsController.sales",
        "GET /(:locale)/kinds/:slug/edit Shop.CategoriesController.edit",
        "GET /(:locale)/kinds/:category_slug/notes/new Shop.NotesController.new",
        "DELETE /(:locale)/notes/:id Shop.NotesController.destroy",
        "GET /profile ProfilesController.show",
        "GET /profile/history ProfilesController.history",
        "GET /in SessionsController.new",
        "GET /posts/drafts PostsController.drafts",
    ],
    FLASK: ["GET /news/<int:id> show", "GET /shop/<int:id> show"],
    DJANGO: [
        "GET /api/pets/ Pets.list",
        "GET /api/pets/{slug}/ Pets",
        "DELETE /api/pets/{slug}/ Pets",
        "POST /api/pets/{slug}/feed-now/ Pets.feed_now",
        "ANY /a/ first",
        "ANY /b/ second",
        "ANY /b/(?P<tag>[^/]+)/feed/? feed",
    ],
    EXPRESS: ["GET /v1/users/:id read", "DELETE /v1/users/:id remove", "GET /v1/tags/:page? list"],
}
# By file name and line, with a question mark for a possible one.
CALLERS = {
    RAILS: {
        "GET /admin/posts": "menu.html.erb:1 menu.html.erb:3? posts_controller_test.rb:2",
        "POST /admin/posts": "menu.html.erb:2 menu.html.erb:3? posts_controller_test.rb:1",
        "/en/kinds/tea/edit": "menu.html.erb:4 posts_controller_test.rb:3",
        "/admin/sales": "menu.html.erb:5",
        "/in": "",
    },
    FLASK: {"/news/1": "views.py:4 menu.html:1 menu.html:2?", "/shop/1": "views.py:4"},
    DJANGO: {
        "POST /api/pets/rex/feed-now/": "tests.py:1",
        "GET /api/pets/": "tests.py:2",
        "DELETE /api/pets/rex/": "tests.py:6",
        "/b/": "tests.py:4",
        "/b/x/feed/": "tests.py:5",
    },
    EXPRESS: {"DELETE /v1/users/7": "app.test.js:1", "/v1/tags/2": "app.test.js:2"},
}


@pytest.mark.parametrize("files", ROUTES, ids=["Rails", "Flask", "Django", "Express"])
def test_routes_and_their_callers(engine, root, files):
    project = engine.add(root, files)
    routes = engine.get_overview(project).routes
    assert sorted(f"{it.method} {it.route} {it.handler}" for it in routes) == sorted(ROUTES[files])
    for url, expected in CALLERS[files].items():
        found = engine.find_references(project, url).references
        shown = [f"{it.path.rpartition('/')[2]}:{it.line}{'?' if it.certainty == 'possible' else ''}" for it in found]
        assert sorted(shown) == sorted(expected.split()), url


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.js": 'const r = new Router({ prefix: "/koa" }); r.get("/a", show)'}, "GET /koa/a"),
        ({"a.js": 'const app = new Hono().basePath("/hono"); app.get("/a", show)'}, "GET /hono/a"),
        ({"a.js": 'app.route({ method: "POST", url: "/a", handler: save })'}, "POST /a"),
        ({"a.js": 'function pets(f) { f.get("/a", show) }\napp.register(pets, { prefix: "/v1" })'}, "GET /v1/a"),
        ({"a.js": 'const r = Router()\nr.get("/a", show)\napp.use(env.BASE, r)'}, "GET /{env.BASE}/a"),
        ({"a.ts": 'enum Paths { A = "/a" }\nconst MAP = { b: "/b" }\napp.get(Paths.A + MAP.b, show)'}, "GET /a/b"),
        ({"a.py": 'sub = FastAPI()\n@sub.get("/a")\ndef a(): ...\napp.mount("/v2", sub)'}, "GET /v2/a"),
        ({"a.py": 'api = Api(app, prefix="/v1")\napi.add_resource(Todo, "/a")'}, "ANY /v1/a"),
        ({"Program.cs": 'app.UsePathBase("/shop");\napp.MapGet("/a", Show);'}, "GET /shop/a"),
        (
            {
                "package.json": '{"dependencies": {"next": "15"}}',
                "next.config.js": 'module.exports = { basePath: "/docs" }',
                "app/a/route.ts": "const show = () => {}\nexport { show as GET }",
            },
            "GET /docs/a",
        ),
        ({"package.json": "{}", "src/routes/(app)/@[user]/+page.svelte": "<p>Hi</p>"}, "GET /@[user]"),
    ],
)
def test_a_prefix_is_never_dropped(engine, root, files, expected):
    assert [f"{it.method} {it.route}" for it in engine.get_overview(engine.add(root, files)).routes] == [expected]


def test_impact_shows_the_templates_that_ask_for_a_route(engine, root):
    [route] = engine.analyze_impact(engine.add(root, RAILS), "Admin.PostsController.create").routes
    assert route.pages == ["app/views/menu.html.erb:2", "app/views/menu.html.erb:3"]


def test_a_request_reaches_the_method_of_its_verb(engine, root):
    files = """
        #- app/urls.py
        from app.views import Note
        urlpatterns = [path("notes/<int:pk>/", Note.as_view(), name="note")]
        #- app/views.py
        class Note(View):
            def get(self, request, pk): ...
            def post(self, request, pk): ...
        #- app/tests/test_notes.py
        def test_save(client):
            client.post(reverse("note", args=[1]))
    """
    steps = engine.trace_calls(engine.add(root, files), "test_save", direction="callees").steps
    assert [it.symbol.qualified_name for it in steps] == ["Note.post"]


def test_a_form_posts_to_the_actions_of_its_own_page(engine, root):
    files = """
        #- package.json
        {}
        #- src/routes/notes/+page.server.js
        export const actions = {}
        #- src/routes/notes/+page.svelte
        <form method="POST" action="?/save"></form>
        <form use:enhance={() => done()} method="POST"></form>
        <form method="POST" action="/other"></form>
        <form></form>
    """
    assert [it.line for it in engine.find_references(engine.add(root, files), "POST /notes").references] == [1, 2]


def test_a_url_without_a_route_gets_the_closest_routes(engine, root):
    with pytest.raises(NotFound, match="Close: GET /v1/users/:id, DELETE /v1/users/:id"):
        engine.find_references(engine.add(root, EXPRESS), "PUT /v1/users/7")
