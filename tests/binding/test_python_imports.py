"""What Python's imports lead to: the project's packages, or a library."""


def test_imports_in_a_src_layout_through_packages_and_wildcards(check):
    check("""
        #- src/shop/__init__.py
        from .pricing import *
        from . import pricing

        #- src/shop/pricing.py
        __all__ = ["‹total›"]
        def $0total(): ...
        def $1hidden(): ...

        #- src/shop/views/cart.py
        from ..pricing import «total» as add_up, «1|hidden»
        from .. import pricing
        «add_up»()
        pricing.«total»()

        #- tests/test_cart.py
        import shop.pricing
        import shop.pricing as prices
        from shop import *
        shop.pricing.«total»()
        prices.«total»()
        «total»()
        ‹1|hidden›()

        def test_late():
            from shop import «total»
            «total»()

        #- other.py
        from statistics import total
        import decimal
        total()
        decimal.total()
    """)


def test_a_root_that_is_itself_a_package(check):
    check("""
        #- __init__.py
        #- wrappers.py
        class $0Request: ...

        #- app.py
        from shop.wrappers import «Request»

        #- adapter.py
        from werkzeug.wrappers import Request
    """)


def test_a_library_object_is_not_the_projects_namesake(check):
    check("""
        #- files.py
        import os, threading

        class Upload:
            def $0close(self): ...

        open("a").close()
        os.close(3)
        threading.local().upload.‹close›()
    """)


def test_a_submodule_outranks_a_library_that_a_wildcard_brings_in(check):
    check("""
        #- pkg/__init__.py
        from .fields import *

        #- pkg/fields.py
        import types

        #- pkg/types.py
        class $0Strict: ...

        #- pkg/main.py
        from . import types
        types.«Strict»
    """)


def test_a_library_may_hold_ours_unless_it_is_a_module_or_the_standard_one(check):
    check("""
        #- conf.py
        $0LIMIT = 1
        def $1join(): ...
        class Failure(Exception):
            def $2explain(self): ...

        #- use.py
        import os, requests
        from types import SimpleNamespace
        from web.conf import settings
        settings.‹LIMIT›
        SimpleNamespace().‹LIMIT›
        requests.LIMIT
        os.path.join("a")
        ", ".join([])
        def report(error: Exception):
            error.‹2|explain›()
    """)


def test_import_roots_from_manifests_namespace_packages_and_paths_that_we_cannot_see(check):
    check("""
        #- pyproject.toml
        [tool.pytest.ini_options]  # Not setuptools.
        pythonpath = ['backend']

        #- backend/app/billing.py
        def $0rate(): ...

        #- libs/one/src/acme/one/__init__.py
        def $1open_gate(): ...

        #- libs/two/src/acme/two/__init__.py
        import acme.one
        from acme import one
        acme.one.«1|open_gate»()
        one.«1|open_gate»()

        #- tools/hidden/helpers.py
        def $2assist(): ...

        #- tests/test_all.py
        from app.billing import «rate»
        from helpers import ‹2|assist›
        from elsewhere import open_gate
        ‹2|assist›(«rate»(), open_gate())
    """)
