"""What frameworks hang on a name without spelling it is reviewed or implied, never passed over."""

from tests.renames.checking import reviewed


def conventions(plan):
    return " ".join(it.message for it in plan.implies if it.kind == "convention")


def test_the_names_that_other_django_models_have_for_one(engine, root):
    project = engine.add(root, """
        #- app/models.py
        from django.db import models
        class Team(models.Model): ...
        class Member(models.Model):
            team = models.ForeignKey(Team)
        class Profile(models.Model):
            team = models.OneToOneField(Team)
        #- app/views.py
        def show(teams, team, member):
            teams.annotate(size=Count("member"))
            teams.filter(member=member)
            return team.profile, team.member
        #- app/keys.py
        from app.models import Member, Profile
        def key(member: Member): return member.team_id
        def other(profile: Profile): return profile.team_id
    """)  # fmt: skip

    def lines(symbol):
        return {place for _, place in reviewed(engine.plan_rename(project, symbol, "Other"))}

    assert lines("Member") == {"app/views.py:2", "app/views.py:3"}
    assert lines("Profile") == {"app/views.py:4"}
    assert lines("Member.team") == set()


def test_what_rails_infers(engine, root):
    project = engine.add(root, """
        #- app/models/story.rb
        class Story < ApplicationRecord
          belongs_to :user
          belongs_to :editor, class_name: "User"
          has_many :tags
          def fill = [build_user, tag_ids]
          def clear = self.user = nil
        end
        #- app/models/user.rb
        class User < ApplicationRecord
          has_many :stories
        end
    """)  # fmt: skip
    plans = {it: engine.plan_rename(project, f"Story.{it}", "others") for it in ("user", "editor", "tags")}
    assert ["class_name" in conventions(it) for it in plans.values()] == [True, False, True]
    assert plans["user"].edits[-1].text == "def clear = self.others = nil"
    assert reviewed(plans["user"]) == reviewed(plans["tags"]) == [("code", "app/models/story.rb:5")]
    assert "names of User.stories:" in conventions(engine.plan_rename(project, "Story", "Post"))
    assert "names of Story.user:" in conventions(engine.plan_rename(project, "User", "Account"))


def test_what_eloquent_infers(engine, root):
    project = engine.add(root, r"""
        #- Page.php
        <?php
        use Illuminate\Database\Eloquent\Model;
        class Page extends Model {
            function parentPage() { return $this->belongsTo(Page::class); }
            function source() { return $this->belongsTo(Page::class, 'copied_from'); }
            function copies() { return $this->hasMany(Page::class); }
            function size() { return $this->copies_count; }
        }
    """)  # fmt: skip
    plans = [engine.plan_rename(project, it, "others") for it in ("parentPage", "source", "copies")]
    assert "parent_page_id" in conventions(plans[0])
    assert conventions(plans[1]) == conventions(plans[2]) == ""
    assert reviewed(plans[2]) == [("code", "Page.php:7")]


def test_written_accessors_are_named(engine, root):
    files = {"A.java": "class A { int netSum; int getNetSum() { return netSum; } int getSum() { return 1; } }"}
    assert conventions(engine.plan_rename(engine.add(root, files), "netSum", "total")).endswith(": getNetSum.")


def test_markup_may_know_a_class_by_a_hyphenated_name(engine, root):
    page = '<p component="date-picker">\n<p component="date-picker-popup">\n'
    files = {"a.js": "export class DatePicker {}", "templates/a.html": page}
    plan = engine.plan_rename(engine.add(root, files), "DatePicker", "DayChooser", ["template"])
    assert [it.text for it in plan.edits[1:]] == ['<p component="day-chooser">']


def test_a_string_may_be_a_member_of_a_type_whose_keys_are_a_type(engine, root):
    project = engine.add(root, """
        #- a.ts
        export interface Cart { total: number }
        export interface Bill { total: number }
        export function sortBy(key: keyof Cart) {}
        #- b.ts
        sortBy("total");
        log("the total");
    """)  # fmt: skip
    assert reviewed(engine.plan_rename(project, "Cart.total", "sum")) == [("possible", "b.ts:1"), ("string", "b.ts:2")]
    assert {it.kind for it in engine.plan_rename(project, "Bill.total", "sum").review} == {"string"}


def test_a_method_may_be_found_by_the_name_of_a_class(engine, root):
    project = engine.add(root, """
        #- nodes.py
        class IfElse: ...
        #- printer.py
        class Printer:
            def show(self, node): getattr(self, f"show_{type(node).__name__.lower()}")(node)
            def show_ifelse(self, node): ...
            def hide_ifelse(self, node): ...
        #- tests/test_nodes.py
        def test_ifelse(node): print("test_" + type(node).__name__)
    """)  # fmt: skip
    assert reviewed(engine.plan_rename(project, "IfElse", "Branch")) == [("code", "printer.py:3")]
    assert engine.plan_rename(project, "IfElse", "Branch", ["code"]).edits[-1].text.startswith("def show_branch(")


def test_python_looks_some_strings_up(engine, root):
    project = engine.add(root, """
        #- a.py
        class Reply:
            __slots__ = ("code", "reason")
            reason: str
            def fill(self): object.__setattr__(self, "reason", "")
            def show(self): print("reason")
        DIGIT = "[0-9]"
        NUMBER = "{DIGIT}+".format(**globals())
        #- b.py
        print("{DIGIT}".format(**options))
    """)  # fmt: skip

    def lines(symbol):
        return reviewed(engine.plan_rename(project, symbol, "other"))

    assert lines("Reply.reason") == [("possible", "a.py:2"), ("possible", "a.py:4"), ("string", "a.py:5")]
    assert lines("DIGIT") == [("possible", "a.py:7"), ("string", "b.py:1")]


def test_a_codable_property_is_its_own_json_key_unless_the_type_lists_its_keys(engine, root):
    project = engine.add(root, """
        #- Models.swift
        struct Order: Codable {
            let total: Int
            var note = "" { didSet {} }
            var doubled: Int { total * 2 }
            static let limit = 9
        }
        struct Later { var due: Int }
        extension Later: Decodable {}
        protocol Stored: Codable {}
        struct Row: Stored { var width: Int }
        struct Keyed: Codable { let price: Int }
        extension Keyed { enum CodingKeys: String, CodingKey { case price = "cost" } }
        struct Plain { let size: Int }
    """)  # fmt: skip
    keys = ["Order.total", "Order.note", "Later.due", "Row.width"]
    others = ["Order.doubled", "Order.limit", "Keyed.price", "Plain.size"]
    said = {it: conventions(engine.plan_rename(project, it, "other")) for it in keys + others}
    assert [it for it in said if said[it]] == keys
    assert 'the JSON key "total" changes' in said["Order.total"]
