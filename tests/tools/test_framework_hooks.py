"""In each project a framework calls all but the definitions whose names say `unused`."""

import re

import pytest

from tests.support import split_files

PROJECTS = {
    "django": """
        #- requirements.txt
        Django==5.2
        #- site/settings/prod.py
        ROOT_URLCONF = 1
        #- shop/urls.py
        def handler404(request): ...
        #- shop/management/commands/prune.py
        class Command:
            def handle(self): ...
        #- shop/parts.py
        from django.contrib import admin
        from django.db import models
        class Timing:
            def process_view(self, request): ...
            def unused_timer(self): ...
        class TokenBackend:
            def get_user(self, key): ...
        class NameMixin:
            def clean_name(self): ...
        class Job(models.Model):
            class Meta: ...
            def get_absolute_url(self): ...
            def plug_in_hook(self):
                return super().plug_in_hook()
            def unused_label(self): ...
        admin.site.register(Job)
        Timing(), TokenBackend(), NameMixin()
    """,
    "flask, alembic, celery and pydantic": """
        #- app.py
        import celery, flask
        from pydantic import BaseModel
        CELERY_TIMEZONE = 1
        def create_app(): ...
        def unused_factory(): ...
        class Item(BaseModel):
            class Config: ...
            def model_post_init(self, context): ...
            def unused_total(self): ...
        Item()
        #- db/versions/a1.py
        down_revision = None
        def upgrade(): ...
        #- plugin.py
        def pytest_addoption(parser): ...
    """,
    "rails": """
        #- Gemfile
        gem "rails"
        gem "rspec-rails"
        #- bin/rails
        #!/usr/bin/env ruby
        APP_PATH = 1
        #- app/models/story.rb
        class Story < ActiveRecord::Base
          has_many :votes, dependent: :destroy
          scope :unused_recent, -> { all }
          def to_param; end
          def active_for_authentication?; end
          def unused_score; end
        end
        #- app/helpers/stories_helper.rb
        module StoriesHelper
          def byline; end
          def unused_badge; end
        end
        #- app/views/stories/show.html.erb
        <%= byline %>
        #- app/policies/story_policy.rb
        class StoryPolicy
          def show?; end
        end
        #- lib/tasks/build.rake
        require "net/http"
        module RSpec
          def self.run_task; end
        end
        module Net
          def conn_address; end
        end
    """,
    "laravel": """
        #- composer.json
        {"require": {"laravel/framework": "^12"}}
        #- app/Policies/PostPolicy.php
        <?php class PostPolicy { public function viewAny($user) {} }
        #- app/Listeners/Welcome.php
        <?php class Welcome { public function handle($event) {} }
        #- app/Sorting.php
        <?php
        trait Sluggable { public static function bootSluggable() {} public function unusedSlug() {} }
        class Sorting {
            use Sluggable;
            function run($by) { return $this->{camel('sort_by_' . $by)}(); }
            protected function sortByLastComment() {}
        }
        (new Sorting())->run(1);
    """,
    "spring": """
        #- Shop.java
        import org.springframework.stereotype.Service;
        @interface Flag { int[] groups(); }
        interface Cache { void unusedPurge(); void warm(); }
        interface Dao { int unusedCount(); }
        @Service @Flag class Redis implements Cache {
            Dao dao;
            @Override public void unusedPurge() {}
            @Override @Scheduled public void warm() {}
            public int getSize() { return 1; }
        }
        #- Dao.xml
        <mapper namespace="Dao"><select id="unusedCount">SELECT 1</select></mapper>
    """,
    "next": """
        #- package.json
        {"dependencies": {"next": "15"}}
        #- app/shop/layout.tsx
        export const revalidate = () => 1;
        export function generateMetadata() {}
        export function unusedTitle() {}
        export default function Frame() {}
        #- pages/_app.tsx
        export function getServerSideProps() {}
        export default function Root() {}
        #- middleware.ts
        export function middleware() {}
        declare global {
          interface Window { shop: 1 }
        }
    """,
    "sveltekit, astro and nuxt": """
        #- package.json
        {"dependencies": {"astro": "5", "nuxt": "3"}}
        #- src/routes/+layout.server.js
        export function load() {}
        export function unusedLoader() {}
        #- src/hooks.server.js
        export function handleFetch() {}
        #- src/pages/feed.js
        export function GET() {}
        export function getStaticPaths() {}
        #- plugins/toast.js
        export default function toast() {}
    """,
    "angular and nest": """
        #- package.json
        {"dependencies": {"@angular/core": "19", "@nestjs/core": "11"}}
        #- cart.ts
        @Injectable()
        export class Cart { ngOnInit() {} onModuleInit() {} unusedTotal() {} }
    """,
    "grpc": """
        #- shop.proto
        service Catalog { rpc GetItem(Query) returns (Query); }
        message Query {}
        #- main.go
        package main
        import "example.com/pb"
        type server struct{}
        func (s *server) GetItem(id string) {}
        func (s *server) UnusedItem(id string) {}
        func main() { pb.RegisterCatalogServer(nil, &server{}) }
    """,
}


def candidates(engine, root, text):
    found = engine.find_dead_code(engine.add(root, split_files(text)), include_exported=True).candidates
    return {each.qualified_name.rpartition(".")[2] for each in found}


@pytest.mark.parametrize("name", PROJECTS)
def test_what_a_framework_calls_is_spared_and_the_rest_is_listed(engine, tmp_path, name):
    assert candidates(engine, tmp_path, PROJECTS[name]) == set(re.findall(r"\b[Uu]nused\w+", PROJECTS[name]))


def test_without_the_framework_its_names_are_not_special(engine, tmp_path):
    text = PROJECTS["angular and nest"].replace("@angular/core", "left").replace("@nestjs/core", "right")
    assert candidates(engine, tmp_path, text) == {"ngOnInit", "onModuleInit", "unusedTotal"}


def test_a_function_put_on_a_librarys_object_is_not_dead(engine, root):
    files = {"app.js": 'import Backbone from "backbone"\nBackbone.ajax = function () {}\nfunction idle() {}\n'}
    reply = engine.find_dead_code(engine.add(root, files)).render()
    assert "idle" in reply
    assert "ajax" not in reply
