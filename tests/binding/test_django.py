SHOP = """
    #- shop/__init__.py
    #- shop/models.py
    from django.conf import settings
    from django.db import models

    class JobManager(models.Manager):
        def $5late(self): ...

    class $4Job(models.Model):
        $0due_at = models.DateTimeField()
        $6state = models.CharField(choices=[])
        parent = models.ForeignKey("self", models.CASCADE, related_name="children")
        objects = JobManager()
        class Meta:
            ordering = ["-«due_at»"]
            indexes = [models.Index(fields=["«6|state»"], name="due_at")]
        def $1label(self): ...

    class Run(models.Model):
        $2job = models.ForeignKey("shop.«4|Job»", models.CASCADE)
        $3due_at = models.DateTimeField()
        owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
        def label(self): ...

    class Report(models.Model):
        run = models.OneToOneField(to=Run, on_delete=models.CASCADE)
"""


def test_managers_and_relations_give_their_models(check):
    check(
        SHOP
        + """
    #- shop/views.py
    from django.shortcuts import get_object_or_404
    from shop.models import «4|Job», Report, Run

    def show(run: Run, report: Report, anything):
        run.«2|job».«1|label»()
        run.«2|job_id», anything.‹2|job_id›
        report.run.«2|job».parent.children.first().«1|label»()
        for each in run.«2|job».run_set.all():
            each.label()
        run.report.run.«3|due_at»
        «4|Job».objects.«5|late»()
        found, _ = «4|Job».objects.get_or_create(«due_at»=1, defaults={"«6|state»": 2})
        found.«6|get_state_display»()
        get_object_or_404(«4|Job», «due_at»=1).«1|label»()
        Run.objects.exclude().get().label()
    """
    )


def test_a_relation_to_many_and_a_querysets_own_methods_keep_their_model(check):
    check("""
    #- shop/models.py
    from django.db import models

    class Jobs(models.QuerySet):
        def late(self):
            return self.filter(is_late=True)

    class Tag(models.Model):
        def $0label(self): ...

    class Job(models.Model):
        tags = models.ManyToManyField(Tag, related_name="jobs")
        objects = Jobs.as_manager()
        def $1label(self): ...

    def show(job: Job, tag: Tag):
        job.tags.first().«label»()
        Job.objects.late().first().«1|label»()
        for each in tag.jobs.late():
            each.«1|label»()
    """)


def test_keywords_and_strings_name_fields_across_relations(check):
    check(
        SHOP
        + """
    #- shop/tasks.py
    from django.db.models import F, Q
    from shop.models import «4|Job», Run

    def overdue(now, anything):
        late = Run.objects.filter(«2|job»__«due_at»__lt=now, «3|due_at»=now)
        late.update(«3|due_at»=F("«2|job»__«due_at»"))
        «4|Job».objects.filter(Q(«due_at»=now) | Q(run__«3|due_at»__isnull=True))
        «4|Job»(«due_at»=now).save(update_fields=["«due_at»"])
        anything.filter(‹0,3|due_at›__gt=now).values("‹0,3|due_at›")
        return late.order_by("-«3|due_at»", "«2|job»__«6|state»")

    #- shop/admin.py
    from django import forms
    from django.contrib import admin
    from shop.models import Run

    @admin.register(Run)
    class RunAdmin(admin.ModelAdmin):
        list_display = ("«3|due_at»",)

    class RunForm(forms.ModelForm):
        class Meta:
            model = Run
            fields = ["«2|job»"]
    """
    )


def test_settings_and_the_dotted_paths_in_them(check):
    check("""
        #- site1/settings.py
        $0UPLOAD_LIMIT = 1
        AUTH_USER_MODEL = "people.«3|Person»"
        TEMPLATES = [{"OPTIONS": {"context_processors": ["people.models.«1|greeting»"]}}]

        #- people/models.py
        from django.conf import settings
        from django.contrib.auth import get_user_model
        from django.contrib.auth.models import AbstractUser
        from django.test import override_settings
        from unittest.mock import patch

        class $3Person(AbstractUser):
            def $2initials(self): ...
        def $1greeting(request):
            get_user_model().objects.get().«2|initials»()
            return settings.«UPLOAD_LIMIT»

        @override_settings(«UPLOAD_LIMIT»=2)
        @patch("people.models.«1|greeting»")
        def test_it(): ...
    """)


def test_without_django_in_sight_its_methods_name_no_field(check):
    check("""
        #- table.py
        class Row:
            $0total = 0
        def show(frame):
            frame.order_by("total").filter(total__gt=1)
    """)


def test_a_querysets_own_methods_and_further_places_that_name_fields(check):
    check("""
        #- conf/base.py
        MIDDLEWARE = ["shop.models.«2|Timer»"]
        #- shop/models.py
        from django.contrib import admin
        from django.db import models
        class $2Timer: ...
        class Books(models.QuerySet):
            def $1published(self): ...
        class Book(models.Model):
            $0title = models.CharField()
            objects = Books.as_manager()
        Book.objects.all().«1|published»()
        Book.objects.bulk_update([], ["«title»"])
        Book.objects.first().refresh_from_db(fields=["«title»"])
        draw(fields=["title"])
        @admin.register(Book)
        class BookAdmin(admin.ModelAdmin):
            fieldsets = [("title", {"fields": ["«title»"]})]
            labels = {"«title»": "title"}
    """)
