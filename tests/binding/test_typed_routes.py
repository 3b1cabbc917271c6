"""The routes of Laravel, ASP.NET, Spring, NestJS, Ktor and Go's routers, as applications spread them out."""

import pytest

CASES = {
    "Laravel's resources": (
        """
        #- routes/web.php
        <?php
        Route::resource('posts.replies', Replies::class)->only('index', 'show');
        Route::apiResource('shop/categories', Kinds::class)->except(['index', 'store', 'update']);
        Route::resource('a.boxes', 'Boxes', ['only' => ['store', 'destroy']])->shallow();
        Route::match(['put', 'patch'], 'account', [Account::class, 'save']);
        Route::view('/about', 'about');
        Route::get(Paths::UNSEEN, fn () => 1);
        Route::controller(Orders::class)->prefix('orders')->group(function () {
            Route::get('/{id}', 'show');
        });
        """,
        [
            "GET /posts/{post}/replies Replies.index",
            "GET /posts/{post}/replies/{reply} Replies.show",
            "GET /shop/categories/{category} Kinds.show",
            "DELETE /shop/categories/{category} Kinds.destroy",
            "POST /a/{a}/boxes Boxes.store",
            "DELETE /boxes/{box} Boxes.destroy",
            "PUT|PATCH /account Account.save",
            "GET /about None",
            "GET /{Paths::UNSEEN} None",
            "GET /orders/{id} Orders.show",
        ],
    ),
    "Laravel's files of routes": (
        """
        #- app/Providers/RouteServiceProvider.php
        <?php
        Route::prefix('api/v2')->middleware('api')->group(base_path('routes/api.php'));
        Route::group(['prefix' => 'staff'], __DIR__ . '/../../routes/staff.php');
        #- routes/api.php
        <?php Route::get('ping', Ping::class);
        #- routes/staff.php
        <?php Route::post('ping', 'Ping@reset');
        #- app/Ping.php
        <?php class Ping { function __invoke() {} function reset() {} }
        """,
        ["GET /api/v2/ping Ping.__invoke", "POST /staff/ping Ping.reset"],
    ),
    "ASP.NET's attributes": (
        """
        #- Base.cs
        [Route("api/[controller]/[action]")]
        public abstract class Base : ControllerBase {}
        #- OrdersController.cs
        public class OrdersController : Base {
            const string Old = "~/old";
            [HttpGet("{id}", Name = "one")]
            public void OneAsync() {}
            [Route("/pay")]
            [Route(Old)]
            [HttpPost, Authorize]
            public void Pay() {}
            public void Plain() {}
            [HttpPut(Name = "put")] public void Put() {}
            [NonAction]
            public void Helper() {}
            private void Hidden() {}
        }
        """,
        [
            "GET /api/Orders/One/{id} OrdersController.OneAsync",
            "POST /pay OrdersController.Pay",
            "POST /old OrdersController.Pay",
            "ANY /api/Orders/Plain OrdersController.Plain",
            "PUT /api/Orders/Put OrdersController.Put",
        ],
    ),
    "ASP.NET's conventions, pages and groups": (
        """
        #- Program.cs
        app.MapControllerRoute(name: "default", pattern: "{controller=Home}/{action=Index}/{id?}");
        app.MapGroup("/v1").MapGroup("/todos").MapTodos();
        #- Todos.cs
        static class Todos {
            public static void MapTodos(this RouteGroupBuilder group) {
                group.MapMethods("/{id}", new[] { "GET", "HEAD" }, One);
            }
            static void One() {}
        }
        #- Controllers/HomeController.cs
        public class HomeController : Controller {
            public void Index() {}
            [HttpPost, ActionName("Delete")]
            public void Confirmed() {}
        }
        #- Pages/Pets/Edit.cshtml
        @page "{id:int}"
        #- Pages/Pets/Edit.cshtml.cs
        public class Edit : PageModel { public void OnPostAsync() {} }
        """,
        [
            "GET|HEAD /v1/todos/{id} Todos.One",
            "ANY /Home/Index/{id?} HomeController.Index",
            "ANY /Home HomeController.Index",
            "ANY / HomeController.Index",
            "POST /Home/Delete/{id?} HomeController.Confirmed",
            "GET /Pets/Edit/{id:int} None",
            "POST /Pets/Edit/{id:int} Edit.OnPostAsync",
        ],
    ),
    "Spring's settings, bases and clients": (
        """
        #- src/main/resources/application.yml
        management:
          server:
            context-path: /other
        version: @project.version@
        api:
          basePath: /v2
        spring.webflux.base-path: ${BASE:/shop}
        #- src/main/java/Crud.java
        abstract class Crud {
          @GetMapping("/{id}") void one() {}
        }
        #- src/main/java/PetApi.java
        interface PetApi {
          @PostMapping("${pets.add:/new}") void add();
        }
        #- src/main/java/Pets.java
        @RestController
        @RequestMapping("${api.base-path}/pets")
        class Pets extends Crud implements PetApi {
          public void add() {}
          @DeleteMapping("/${unset}") void remove() {}
        }
        #- src/main/java/Vets.java
        @FeignClient("vets")
        interface Vets {
          @GetMapping("/vets") void all();
        }
        """,
        [
            "GET /shop/v2/pets/{id} Crud.one",
            "POST /shop/v2/pets/new Pets.add",
            "DELETE /shop/v2/pets/{unset} Pets.remove",
        ],
    ),
    "Go's routers passed to functions": (
        """
        #- go.mod
        module shop
        #- main.go
        package main

        import (
            "github.com/gin-gonic/gin"
            "shop/users"
        )

        func main() {
            r := gin.Default()
            v1 := r.Group("/api").Group("/v1")
            users.Register(v1.Group("/users"))
            status(v1)
            v1.Group("/x").GET("/y", handle)
        }
        func status(g *gin.RouterGroup) { g.GET("/status", handle) }
        func apart(v1 *gin.Engine) { v1.GET("/apart", handle) }
        #- users/users.go
        package users

        import "github.com/gin-gonic/gin"

        func Register(r *gin.RouterGroup) { login(r) }
        func login(r *gin.RouterGroup) { r.POST("/login", handle) }
        #- chi.go
        package main

        import "github.com/go-chi/chi/v5"

        func routes(r chi.Router) { r.Route("/pets", pets) }
        func pets(r chi.Router) { r.Get("/{id}", handle) }
        """,
        [
            "POST /api/v1/users/login handle",
            "GET /api/v1/status handle",
            "GET /api/v1/x/y handle",
            "GET /apart handle",
            "GET /pets/{id} handle",
        ],
    ),
    "NestJS's versions and a prefix that is not known": (
        """
        #- src/main.ts
        app.setGlobalPrefix(config.get('prefix', { infer: true }), { exclude: ['health'] })
        app.enableVersioning({ type: VersioningType.URI })
        #- src/users.ts
        @Controller({ path: 'users', version: '1' })
        export class Users {
          @Get(':id')
          one() {}
          @Version('2')
          @Post()
          add() {}
        }
        @Controller('health')
        export class Health {
          @Get()
          check() {}
        }
        """,
        [
            "GET /{config.get()}/v1/users/:id Users.one",
            "POST /{config.get()}/v2/users Users.add",
            "GET /health Health.check",
        ],
    ),
    "Ktor's functions of routes": (
        """
        #- App.kt
        import io.ktor.server.routing.*
        fun Application.module() {
            routing { route("/api") { orders() } }
        }
        fun Route.orders() {
            get("/orders") { }
        }
        """,
        ["GET /api/orders None"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_routes(engine, root, files, expected):
    routes = engine.get_overview(engine.add(root, files)).routes
    assert sorted(f"{it.method} {it.route} {it.handler}" for it in routes) == sorted(expected)


def test_a_laravel_route_leads_to_the_imported_controller_under_its_whole_name(engine, root):
    files = r"""
        #- app/PostController.php
        <?php namespace App; class PostController { function edit() {} }
        #- app/Staff/PostController.php
        <?php namespace App\Staff; class PostController { function edit() {} }
        #- routes/web.php
        <?php Route::prefix('staff')->as('staff.')->group(base_path('routes/staff.php'));
        #- routes/staff.php
        <?php use App\Staff\PostController;
        Route::resource('posts', PostController::class)->only('edit');
        #- resources/views/list.blade.php
        <a href="{{ route('staff.posts.edit', $post) }}">
        <a href="{{ route('posts.edit', $post) }}">
    """
    project = engine.add(root, files)
    assert [it.line for it in engine.find_references(project, "GET /staff/posts/7/edit").references] == [1]
    assert engine.analyze_impact(project, "app/Staff/PostController.php:1:edit").routes
    assert not engine.analyze_impact(project, "app/PostController.php:1:edit").routes
