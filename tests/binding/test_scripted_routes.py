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
    class Pets(mixins.DestroyModelMixin,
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
    urlpatterns = [path("", second, name="index")]
    #- site/tests.py
    client.post(reverse("pet-feed-now", args=["rex"]))
    client.get("/api/pets/")
    reverse("a:index")
    reverse("b:index")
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
        "DELETE /api/pets/{slug}/ Pets",
        "POST /api/pets/{slug}/feed-now/ Pets.feed_now",
        "ANY /a/ first",
        "ANY /b/ second",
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
    DJANGO: {"POST /api/pets/rex/feed-now/": "tests.py:1", "GET /api/pets/": "tests.py:2", "/b/": "tests.py:4"},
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


def test_a_url_without_a_route_gets_the_closest_routes(engine, root):
    with pytest.raises(NotFound, match="Close: GET /v1/users/:id, DELETE /v1/users/:id"):
        engine.find_references(engine.add(root, EXPRESS), "PUT /v1/users/7")
