def test_scopes_and_associations_are_methods_of_their_models(check):
    check("""
        #- app/models/story.rb
        class ApplicationRecord < ActiveRecord::Base; end
        class Story < ApplicationRecord
          belongs_to :$0author, class_name: "User"
          has_many :$1replies
          has_many :readers, through: :«1|replies»
          scope :$2recent, -> { order(:id) }
          def $3title; end
        end
        class Reply < ApplicationRecord
          belongs_to :story
          scope :$4recent, ->(n) { limit(n) }
          def title; end
        end
        class User < ApplicationRecord
          def $5nick; end
        end

        #- app/jobs/digest.rb
        story = Story.where(id: 1).includes(:«author»).«2|recent».first
        story.«author».«5|nick»
        Reply.includes(story: [:«author», :«1|replies»])
        story.«author_id»
        story.«1|replies».«4|recent»(3).first.story.«3|title»
        story.«1|replies».last.title
        anything.‹2,4|recent›

        #- config/routes.rb
        Rails.application.routes.draw do
          scope :recent, path: "new" do
          end
        end
    """)


def test_callbacks_name_methods(check):
    check("""
        #- app/controllers/stories_controller.rb
        class StoriesController < ApplicationController
          before_action :«find_story», only: [:«1|show»], unless: :«2|guest?»
          def $1show; end
          def $0find_story; end
          def $2guest?; end
        end
        class RepliesController < ApplicationController
          before_action :find_story, except: %i[show]
          def show; end
          def find_story; end
        end
    """)


def test_delegation_and_inverses_name_the_other_models_methods(check):
    check("""
        #- app/models/story.rb
        class Story < ActiveRecord::Base
          has_many :replies, inverse_of: :«story»
          def $1title; end
        end
        class Reply < ActiveRecord::Base
          belongs_to :$0story
          delegate :«1|title», to: :«story», prefix: true
        end
    """)


def test_a_controllers_variable_is_read_by_its_views(engine, root):
    files = """
        #- app/controllers/posts_controller.rb
        class PostsController < ApplicationController
          def index
            @posts = Post.all
          end
          def search
            @posts = Post.none
          end
        end
        #- app/controllers/home_controller.rb
        class HomeController < ApplicationController
          def show
            @posts = Post.all
            @posts.size
          end
        end
        #- app/views/posts/index.html.erb
        <%= @posts.size %>
        #- app/views/shared/_list.html.erb
        <%= @posts.size %>
    """
    answer = engine.find_references(engine.add(root, files), "PostsController.@posts")
    assert {(it.path.rpartition("/")[2], it.line, it.certainty) for it in answer.references} == {
        ("posts_controller.rb", 6, "resolved"),
        ("index.html.erb", 1, "resolved"),
        ("_list.html.erb", 1, "possible"),
    }
    assert not answer.mentions
