import pytest

from code_context.languages.roles import role_of


@pytest.mark.parametrize(
    "path",
    [
        "src/main/java/org/acme/samples/shop/Cart.java",
        "core/src/main/java/shop/vendor/Vendor.java",
        "src/main/java/org/acme/spec/Rule.java",
        "shared/src/commonMain/kotlin/acme/demo/App.kt",
        "src/org/acme/examples/Cart.java",
        "src/lab/samples/models.py",
        "lab/samples/models.py",
        "web/src/features/samples/List.tsx",
        "internal/sample/store.go",
        "crates/audio/src/sample/mod.rs",
        "src/Lab.Api/Samples/Sample.cs",
        "app/Http/Controllers/Vendor/OrderController.php",
        "src/Demo/Account.php",
        "app/controllers/samples/results_controller.rb",
    ],
)
def test_a_package_is_production_code_whatever_it_is_called(path):
    assert role_of(path) == "source"


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("samples/shop/src/main/java/org/acme/Cart.java", "example"),
        ("examples/todo/src/index.ts", "example"),
        ("examples/lab/samples/run.py", "example"),
        ("packages/core/examples/basic.js", "example"),
        ("bindings/python/examples/run.py", "example"),
        ("docs/examples/run.py", "example"),
        ("audio/examples/play.rs", "example"),
        ("src/examples/hello.c", "example"),
        ("src/Samples/Hello/Program.cs", "example"),
        ("src/test/java/org/acme/samples/CartIT.java", "test"),
        ("src/lab/samples/tests/cases.py", "test"),
        ("src/Shop/Tests/Cart.php", "test"),
        ("src/pip/_vendor/six.py", "vendored"),
        ("vendor/acme/lib/src/Demo/Account.php", "vendored"),
        ("src/main/resources/com/example/mapper.xml", "config"),
        ("api/shop_pb2.py", "generated"),
    ],
)
def test_other_folders_still_say_what_a_file_is_for(path, role):
    assert role_of(path) == role
