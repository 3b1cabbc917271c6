"""Each case is a small application, and every route that it must give: method, full path and handler."""

import pytest

CASES = {
    "django": (
        '''
        #- site/urls.py
        from django.urls import include, path, re_path
        from blog import views
        """path("example/", views.home)"""
        urlpatterns = [
            path("", views.home, name="home"),
            # path("old/", views.home),
            path("blog/", include("blog.urls")),
            path("staff/", include([
                re_path(r"^log/$", views.home),
            ])),
        ]
        #- blog/urls.py
        from django.urls import path
        from .views import Post, guarded, home
        urlpatterns = [path("<int:pk>/", Post.as_view(template=home)), path("new/", guarded(home), {"a": 1})]
        #- blog/views.py
        def guarded(view): ...
        def home(request): ...
        class Post: ...
        ''',
        ["ANY / home", "ANY /staff/log/ home", "ANY /blog/<int:pk>/ Post", "ANY /blog/new/ home"],
    ),
    "django, with paths from constants": (
        """
        #- site/urls.py
        from django.urls import include, path
        from store import views
        prefix = ""
        if views.is_nested():
            prefix = "nested/"
        SHOP = "shop/"
        urlpatterns = [path(f"{prefix}login/", views.login), path(SHOP, views.shop), path(SHOP, include("cart.urls"))]
        #- store/views.py
        def login(request): ...
        def shop(request): ...
        #- cart/urls.py
        from django.urls import path
        def cart(request): ...
        inner = [path("empty/", cart)]
        urlpatterns = [path("cart/", include(inner))]
        """,
        ["ANY /login/ login", "ANY /shop/ shop", "ANY /shop/cart/empty/ cart"],
    ),
    "flask": (
        """
        #- app.py
        from flask import Blueprint, Flask
        app = Flask(__name__)
        auth = Blueprint("auth", __name__, url_prefix="/auth")

        @auth.route("/login", methods=("GET", "POST"))
        def login(): ...

        @app.route("/")
        def index():
            return cache.get("/not-a-route")

        app.add_url_rule("/home", view_func=index)
        """,
        ["GET|POST /auth/login login", "GET / index", "GET /home index"],
    ),
    "fastapi": (
        """
        #- main.py
        from fastapi import FastAPI
        from api import users
        app = FastAPI()
        app.include_router(users.router, prefix="/v1")
        #- api/users.py
        from fastapi import APIRouter
        router = APIRouter(prefix="/users")

        @router.delete(
            "/{id}", status_code=204
        )
        async def remove(id): ...
        """,
        ["DELETE /v1/users/{id} remove"],
    ),
    "express": (
        """
        #- app.js
        const express = require("express");
        const users = require("./users");
        const app = express();
        app.use("/users", users);
        app.get("/health", (req, res) => { res.send("ok"); });
        const saved = await api.post("/remote", body);
        axios.get("/remote", { timeout: 1 });
        #- users.js
        const router = require("express").Router();
        function auth() {}
        function list() {}
        router.get("/", auth, list);
        module.exports = router;
        """,
        ["GET /health None", "GET /users list"],
    ),
    "nestjs": (
        """
        #- cats.ts
        @Controller("cats")
        export class Cats {
          @Get(":id")
          find() {}
          @Post()
          create() {}
        }
        """,
        ["GET /cats/:id Cats.find", "POST /cats Cats.create"],
    ),
    "spring": (
        """
        #- Pets.java
        @RestController
        @RequestMapping("/pets")
        class Pets {
            @GetMapping
            void list() {}
            @RequestMapping(value = "/{id}", method = RequestMethod.PUT)
            void update() {}
        }
        """,
        ["GET /pets Pets.list", "PUT /pets/{id} Pets.update"],
    ),
    "go": (
        """
        #- main.go
        package main

        import "net/http"

        func ping() {}
        func main() {
            v1 := r.Group("/v1")
            v1.GET("/ping", ping)
            http.HandleFunc("POST /raw", ping)
            r.Route("/items", func(r chi.Router) {
                r.Delete("/{id}", ping)
            })
        }
        """,
        ["GET /v1/ping ping", "POST /raw ping", "DELETE /items/{id} ping"],
    ),
    "rust": (
        """
        #- src/main.rs
        use axum::Router;
        fn list() {}
        fn create() {}
        fn users() -> Router {
            Router::new().route("/users", get(list).post(create))
        }
        #[get("/plain")]
        fn plain() {}
        fn main() {
            Router::new().nest("/api", users());
        }
        #[cfg(any(test, feature = "admin"))]
        fn admin() { Router::new().route("/admin", get(list)); }
        #[cfg(all(unix, test))]
        mod checks {
            fn app() { Router::new().nest("/mounted", users()).route("/fake", get(list)); }
        }
        #[tokio::test]
        async fn answers() { Router::new().route("/other", get(list)); }
        #[cfg(test)]
        mod fakes;
        #- src/fakes.rs
        fn app() { axum::Router::new().route("/fakes", get(|| 1)); }
        #- src/support.rs
        #![cfg(test)]
        fn app() { axum::Router::new().route("/support", get(|| 1)); }
        """,
        ["GET /api/users list", "POST /api/users create", "GET /plain plain", "GET /admin list"],
    ),
    "aspnet": (
        """
        #- Orders.cs
        [Route("api/[controller]")]
        public class OrdersController {
            [HttpGet("{id}")]
            public void One() {}
        }
        """,
        ["GET /api/Orders/{id} OrdersController.One"],
    ),
    "laravel": (
        """
        #- routes/web.php
        <?php
        Route::prefix('admin')->group(function () {
            Route::post('/users', [UserController::class, 'store']);
        });
        #- app/UserController.php
        <?php
        class UserController { function store() {} }
        """,
        ["POST /admin/users UserController.store"],
    ),
    "rails": (
        """
        #- config/routes.rb
        Rails.application.routes.draw do
          root "home_pages#show"
          namespace :api do
            resources :posts, only: [:index, :update] do
              post "vote"
              member { get "print" }
            end
          end
        end
        #- app/home_pages_controller.rb
        class HomePagesController
          def show; end
        end
        """,
        [
            "GET / HomePagesController.show",
            "GET /api/posts Api.PostsController.index",
            "PATCH|PUT /api/posts/:id Api.PostsController.update",
            "POST /api/posts/:post_id/vote Api.PostsController.vote",
            "GET /api/posts/:id/print Api.PostsController.print",
        ],
    ),
    "constants, settings and lists of paths": (
        """
        #- app/config.py
        class Settings:
            PREFIX: str = "/api" + "/v1"
        settings = Settings()
        #- app/main.py
        from fastapi import APIRouter, FastAPI
        from app.config import settings
        import os
        router = APIRouter(prefix="/users")
        @router.patch("/me")
        def change(): ...
        app = FastAPI()
        app.include_router(router, prefix=settings.PREFIX)
        app.include_router(router, prefix=os.environ["OLD"])
        #- shop/src/main/resources/application.yml
        server:
          servlet:
            context-path: /shop
        #- shop/src/main/java/Keys.java
        @RequestMapping(Keys.ROOT)
        class Keys {
          static final String ROOT = "/keys";
          @GetMapping({"/all", ROOT + "/every"}) String all() { return ""; }
          @PostMapping(produces = "text/plain") String add() { return ""; }
        }
        """,
        [
            "PATCH /api/v1/users/me change",
            'PATCH /{os.environ["OLD"]}/users/me change',
            "GET /shop/keys/all Keys.all",
            "GET /shop/keys/keys/every Keys.all",
            "POST /shop/keys Keys.add",
        ],
    ),
    "prefixes of a whole application": (
        """
        #- api/src/main.ts
        app.setGlobalPrefix('rest')
        #- api/src/kites/kites.ts
        @Controller('kites')
        export class Kites {
          @Get(':id')
          one() {}
        }
        #- web/bootstrap/app.php
        <?php Application::configure()->withRouting(api: __DIR__.'/../routes/api.php', apiPrefix: 'v2');
        #- web/routes/api.php
        <?php Route::get('/open', [ParcelController::class, 'open']);
        """,
        ["GET /rest/kites/:id Kites.one", "GET /v2/open ParcelController.open"],
    ),
    "files": (
        """
        #- next/package.json
        {"dependencies": {"next": "15"}}
        #- next/app/(shop)/carts/[id]/page.tsx
        export default function Cart() {}
        #- next/app/api/carts/route.ts
        export async function POST() {}
        #- next/pages/_app.tsx
        export default function App() {}
        #- kit/package.json
        {}
        #- kit/src/routes/blog/+page.server.js
        export function load() {}
        #- nuxt/package.json
        {"devDependencies": {"nuxt": "3"}}
        #- nuxt/server/api/users/index.post.ts
        export default defineEventHandler(() => 1)
        #- plain/package.json
        {}
        #- plain/pages/home.tsx
        export default function Home() {}
        """,
        ["GET /blog load", "GET /carts/[id] Cart", "POST /api/carts POST", "POST /api/users None"],
    ),
    "syntax that text alone misreads": (
        """
        #- app.js
        const express = require("express");
        const help = `
        app.get("/in-a-string", list);
        `;
        function list() {}
        app.get(/* why ) */ "/a", list); app.post("/b", list);
        api.post("/remote", body).then(list);
        #- config/routes.rb
        Rails.application.routes.draw do
        namespace(:v1) { get "/in" => "posts#index" }
          match "/out", to: "posts#index", via: %i[get post]
        end
        """,
        ["GET /a list", "POST /b list", "GET /v1/in V1.PostsController.index", "GET|POST /out PostsController.index"],
    ),
    "ktor": (
        """
        #- App.kt
        import io.ktor.server.routing.*
        fun Route.api() {
            route("/api") {
                get("/ping") {
                    call.respond("ok")
                }
                post<Order>("/orders") { }
            }
        }
        """,
        ["GET /api/ping None", "POST /api/orders None"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_routes(engine, root, files, expected):
    routes = engine.get_overview(engine.add(root, files)).routes
    assert sorted(f"{it.method} {it.route} {it.handler}" for it in routes) == sorted(expected)


def test_routers_that_mount_each_other_end(engine, root):
    urls = 'urlpatterns = [path("a/", include("urls")), path("b/", include("urls")), path("", view)]\n'
    assert 1 <= engine.get_overview(engine.add(root, {"urls.py": urls})).total_routes <= 4


def test_a_handler_written_in_place_is_reached(engine, root):
    files = """
        #- app.js
        function load() {}
        app.get("/items", async (req, res) => {
          res.json(load());
        });
        app.get("/other", () => {});
    """
    assert [it.route for it in engine.analyze_impact(engine.add(root, files), "load").routes] == ["/items"]
