import pytest

from code_context.languages.catalogue import language_of
from tests.binding.markers import listed


def test_djangos_variables_tags_and_filters(check):
    check("""
        #- shop/models.py
        class Job:
            def $0label(self): ...
            def $1counter(self): ...
        $2SITE_NAME = "shop"
        def $3job(): ...

        #- shop/templatetags/extras.py
        from django import template
        register = template.Library()

        @register.filter(name="money")
        def $4format_money(value): ...

        @register.simple_tag
        def $5banner(): ...

        def $6shout(value): ...
        register.filter("loud", «6|shout»)

        #- shop/templates/jobs.html
        {% load extras %}<p>job.label é {{ ‹2|SITE_NAME›|«6|loud» }}</p>{# {{ job.label }} #}
        {% for job in jobs if job.‹label› %}{{ forloop.counter }} {{ job.‹label›|«4|money»:"job.label" }}{% endfor %}
        {% «5|banner» label=job.‹1|counter› %}
        <input {% if a %}required{% endif %} name="‹2|SITE_NAME›"><meta name="SITE_NAME"><input name="label">
        {% comment %}{{ job.label }}{% endcomment %}{% verbatim %}{{ job.label }}{% endverbatim %}

        #- shop/templates/hook.json
        {{% if a %}"label": {"a": "{{ job.‹label›|‹4|money› }}"}{% endif %}}
    """)


def test_jinja_reaches_any_back_end_and_flasks_helpers(check):
    check("""
        #- user.js
        export class User { $0initials() {} }

        #- app.py
        @app.template_filter("ago")
        def $1time_since(value): ...
        def $2price(value): ...
        app.jinja_env.globals["cost"] = «2|price»

        #- page.j2
        {% macro row(initials) %}{{ initials }}{% endmacro %}
        {{- «2|cost»({initials: {"a": user.‹initials›()}}) | «1|ago» -}}
    """)


def test_twig_reads_getters_and_extensions(check):
    check("""
        #- src/Post.php
        <?php
        class Post {
            public function $0getTitle() {}
            public function $1hasTags() {}
            public function $2toHtml() {}
            #[AsTwigFunction('locales')]
            public function $3allLocales() {}
            public function getFilters() { return [new TwigFilter('md', [$this, '‹2|toHtml›'])]; }
        }

        #- app.js
        export class Page { $4title() {} }

        #- templates/post.html.twig
        {% if post.‹1|tags› is not empty %}{{ post.‹title›|«2|md» }}{{ «3|locales»() }}{% endif %}
    """)


def test_thymeleaf_reads_bean_properties(check):
    check("""
        #- shop/Order.java
        package shop;
        import lombok.Getter;
        public class $3Order {
            @Getter private String $1coupon;
            public int $0getTotal() { return 1; }
            public boolean $2isEmpty() { return true; }
            public static String $4format(int n) { return ""; }
        }

        #- templates/order.html
        <p th:text="${order.‹total›} + ' order.total'" th:if="${#lists.isEmpty(a) or order?.‹2|empty›}">order.total</p>
        <input th:field="*{‹1|coupon›}"> [[${T(shop.«3|Order»).«4|format»(order.‹getTotal›())}]] <i th:text="#{total}">
        <!-- <p th:text="${order.total}"> -->
    """)


def test_erb_is_ruby_and_calls_the_helpers_of_rails(check):
    check("""
        #- app/models/post.rb
        class Post < ApplicationRecord
          $0LIMIT = 3
          def $1editable?; end
        end

        #- app/helpers/posts_helper.rb
        module PostsHelper
          def $2badge(post); end
        end

        #- app/views/posts/show.html.erb
        é badge <%# badge %><% # badge %><%= «2|badge» Post::«LIMIT» # badge %><%% badge %>
        <% case @post.‹1|editable?› %>
        <% when true -%>
          <% [1].each do |badge| %><%= badge %><% end %>
        <% end %><%= "#{«2|badge»(1)}" %>
    """)


def test_a_rails_view_uses_the_fields_of_its_form_and_the_actions_that_it_links_to(check):
    check("""
        #- app/models/post.rb
        class Post
          def $0tag_names; end
          def $1publish; end
        end

        #- app/controllers/admin/posts_controller.rb
        module Admin
          class PostsController
            def $2publish; end
          end
        end

        #- app/views/posts/edit.html.erb
        <%= form_with url: "/admin/posts/‹2|publish›" do |f| %><%= f.text_field :‹tag_names›, id: :tag_names %><% end %>
        <%= link_to "publish", "/drafts/publish" %>
    """)


def test_blade_is_php(check):
    check(r"""
        #- app/Book.php
        <?php
        namespace App;
        class $0Book {
            public function $1title() {}
            public static function $2latest() {}
        }

        #- resources/views/book.blade.php
        @use('App\«Book»')
        {{ $book->‹1|title›() }} {{-- $book->title() --}} @{{ $book->title() }} me@title(1)
        @forelse(«Book»::«2|latest»(')') as $title) {!! $title->‹1|title›() !!} @empty @endforelse
        @php $book = new «Book»; @endphp <x-card :heading="$book->«1|title»()" plain="$book->title()" />
        <style>@media (min-width: 1px) {}</style>
    """)


def test_razor_is_csharp_with_a_typed_model(check):
    check("""
        #- Order.cs
        namespace Shop;
        public class $0Order {
            public int $1Total { get; set; }
            public Line[] Lines { get; set; }
        }
        public class Line { public string $2Name() => ""; }

        #- Views/_ViewImports.cshtml
        @using Shop

        #- Views/Show.cshtml
        @model «Order»
        <p title="@Model.«1|Total»">Total: me@Model.Total @@Model.Total @(Model.«1|Total» + 1). @* Model.Total *@</p>
        @foreach (var line in Model.Lines)
        {
            <li>it's <li>@line.«2|Name»()</li> Model.Total</li>
            if (Model.«1|Total» < 2) { <input asp-for="«1|Total»"> } else {
                @:Total @«3|Twice»(2)
            }
        }
        @functions { int $3Twice(int n) => Model.«1|Total» * n; }
    """)


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("site/page.html", "<p>{% if a %}</p>", "jinja"),
        ("mail/templates/body.txt", "Hello {{ name }}", "jinja"),
        ("site/page.html", "<p>{{ name }}</p>", "html"),
        ("templates/plain.html", "<style>p{margin:0}</style>", "html"),
        ("chart/templates/pod.yaml", "a: {{ .Values.a }}\nb: {{ toYaml .b }}", "yaml"),
        ("docs/ref/templates/tags.txt", "{% if a %}", "text"),
        ("templates/page.html", '<p th:text="${a}">', "thymeleaf"),
        ("views/a.blade.php", "", "blade"),
    ],
)
def test_a_template_is_known_by_its_place_and_its_text(path, text, language):
    assert language_of(path, text) == language


RENDERED = {
    "django": """
        #- shop/views.py
        def show(request):
            return render(request, "shop/page.html")
        # "shop/part.html"
        #- shop/templates/shop/page.html
        {% include "shop/part.html" with a=1 %}
        #- other/templates/other/part.html
        #- shop/templates/shop/part.html
        <p>a.b</p>
        """,
    "rails": """
        #- app/controllers/posts_controller.rb
        class PostsController
          def show; end
        end
        #- app/views/posts/show.html.erb
        <%= render "part", a: 1 %>
        #- app/views/users/_part.html.erb
        #- app/views/posts/_part.html.erb
        """,
    "laravel": """
        #- app/Books.php
        <?php class Books {
          function show() { return view('books.page'); } }
        #- resources/views/books/page.blade.php
        @include('books.part', ['a' => 'users.part'])
        #- resources/views/users/part.blade.php
        #- resources/views/books/part.blade.php
        """,
    "symfony": """
        #- src/Blog.php
        <?php class Blog {
          function show() { return $this->render('blog/page.html.twig'); } }
        #- templates/blog/page.html.twig
        {{ include('part.html.twig') }}
        #- templates/admin/part.html.twig
        #- templates/part.html.twig
        """,
    "spring": """
        #- Owners.java
        @Controller class Owners {
          String show() { return "owners/page"; } }
        #- templates/owners/page.html
        <p th:replace="~{parts/part :: row}">
        #- templates/part.html
        #- templates/parts/part.html
        <p th:text="${a}">
        """,
    "aspnet": """
        #- Controllers/HomeController.cs
        class HomeController {
          object show() { return View(1); } }
        #- Views/Home/show.cshtml
        <partial name="_Part" />
        #- Views/Other/_Part.cshtml
        #- Views/Shared/_Part.cshtml
        """,
}


@pytest.mark.parametrize("framework", RENDERED)
def test_a_templates_name_links_to_its_file(engine, root, framework):
    files = RENDERED[framework]
    view, page, namesake, part = (line.split()[1] for line in files.splitlines() if "#- " in line)
    project = engine.add(root, files)
    around = engine.get_dependencies(project, page)
    assert [it.path for it in around.imports] == [part] and [it.path for it in around.imported_by] == [view]
    assert not engine.get_dependencies(project, view).external
    assert [it.path for it in engine.get_dependencies(project, part).imported_by] == [page]
    impact = engine.analyze_impact(project, path=part).render()
    assert page in impact and "show" in impact.partition(f"renders {page}")[0] and f"renders {page}" in impact
    assert "renders" not in engine.analyze_impact(project, path=namesake).render()


def test_a_use_in_a_template_leads_on_to_the_view(engine, root):
    files = RENDERED["django"].replace("a.b", "{{ job.short_label }}") + "#- shop/models.py\n"
    project = engine.add(root, files + "        class Job:\n            def short_label(self): ...\n")
    steps = engine.trace_calls(project, "short_label", direction="callers", depth=3).steps
    assert [(it.depth, it.call_path.rpartition("/")[2], it.how) for it in steps] == [
        (1, "part.html", "value"),
        (2, "page.html", "render"),
        (3, "views.py", "render"),
    ]
    assert "renders shop/templates/shop/page.html" in engine.analyze_impact(project, "short_label").render()


@pytest.mark.parametrize(
    ("path", "text", "host"),
    [
        ("templates/a.html", "{% if job.short_label\n{{ job.other }}", "html"),
        ("a.html", '<p th:text="${job.short_label">', "html"),
        ("a.html.erb", "<%= job.short_label\n", "erb"),
        ("a.blade.php", "@if($job->short_label(\n", "php"),
        ("a.cshtml", "@(job.short_label\n", "razor"),
        ("a.vue", '<template><p :a="f(job.short_label" /></template>', "vue"),
        ("a.svelte", "<p>{job.short_label</p>", "svelte"),
        ("a.astro", "<p>{job.short_label</p>", "astro"),
        ("a.ipynb", '{"cells": [{"source": ["job.short_label"', "notebook"),
    ],
)
def test_a_broken_file_stays_searchable_and_is_reported(engine, root, path, text, host):
    project = engine.add(root, {path: text, "jobs.py": "class Job:\n    def short_label(self): ...\n"})
    answer = engine.find_references(project, "Job.short_label")
    assert not listed(engine, project, "Job.short_label") and [it.path for it in answer.mentions] == [path]
    assert path in engine.search_code(project, "short_label", language=host).render()
    assert path in engine.get_index_status(project).render()
