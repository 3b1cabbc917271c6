"""The source jars of Maven, Gradle and Coursier."""

import zipfile

import pytest

from tests.packages.installed import check
from tests.support import split_files, write_files

pytestmark = pytest.mark.usefixtures("home")


def pom(artifact, inner=""):
    group, name, version = artifact.split(":")
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
      <groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>{inner}</project>"""


def requires(name, more=""):
    named = f"<groupId>com.acme</groupId><artifactId>{name}</artifactId>"
    return f"<dependencies><dependency>{named}{more}</dependency></dependencies>"


@pytest.mark.parametrize("build", ["pom.xml", "build.gradle", "gradle/libs.versions.toml"])
def test_source_jars(engine, root, home, build):
    managed = requires("post", "<version>${post.version}</version>")
    artifacts = {
        "parent:1": (
            f"<properties><post.version>2.0</post.version></properties><dependencyManagement>{managed}</dependencyManagement>",
            "",
        ),
        "post:2.0": (
            requires("wire", "<version>3.0</version>"),
            """
            #- com/acme/post/Client.java
            package com.acme.post;
            import com.acme.wire.*;
            public class Client { public Reply send() { return null; } }
            """,
        ),
        "wire:3.0": (
            "",
            "#- com/acme/wire/Reply.java\npackage com.acme.wire;\npublic class Reply { public void json() {} }",
        ),
    }
    for artifact, (inner, sources) in artifacts.items():
        name, version = artifact.split(":")
        cached = home / f".gradle/caches/modules-2/files-2.1/com.acme/{name}/{version}/5e2f"
        folder = home / f".m2/repository/com/acme/{name}/{version}" if build == "pom.xml" else cached
        write_files(folder, {f"{name}-{version}.pom": pom(f"com.acme:{artifact}", inner)})
        with zipfile.ZipFile(folder / f"{name}-{version}-sources.jar", "w") as jar:
            for path, text in split_files(sources).items():
                jar.writestr(path, text)
    parent = "<parent><groupId>com.acme</groupId><artifactId>parent</artifactId><version>1</version></parent>"
    builds = {
        "pom.xml": pom("shop:shop:1", parent + requires("post")),
        "build.gradle": "def postVersion = '2.0'\ndependencies { implementation \"com.acme:post:$postVersion\" }\n",
        "gradle/libs.versions.toml": '[versions]\np = "2.0"\n'
        '[libraries]\npost = { module = "com.acme:post", version.ref = "p" }\n',
    }
    source = "import com.acme.post.Client;\nclass Shop { void ship(Client client) { client.send().json(); } }\n"
    check(
        engine,
        engine.add(root, {"build.gradle": "", build: builds[build], "Shop.java": source}),
        symbol="Reply.json",
        definition="com.acme/wire@3.0 com/acme/wire/Reply.java:2",
        use="Shop.java:2",
        package="com.acme:wire",
        frame="\tat com.acme.wire.Reply.json(Reply.java:2)",
    )


SCALA_BUILDS = {
    "build.sbt": 'scalaVersion := "2.13.16"\nlibraryDependencies += "com.acme" %% "post" % Versions.post\n',
    "build.mill": 'def scalaVersion = "2.13.16"\ndef mvnDeps = Seq(mvn"com.acme::post:2.0")\n',
    "project.scala": "//> using scala 2.13\n//> using dep com.acme::post:2.0\n",
}
SCALA_LIBRARY = """
    #- com/acme/post/clients.scala
    package com.acme.post
    trait Client { def send: Option[Reply] }
    class Reply { def json: String = "" }
"""


@pytest.mark.parametrize("build", SCALA_BUILDS)
def test_source_jars_in_coursiers_cache(engine, root, home, build):
    for name in ("post_2.13", "post_3"):
        folder = home / f".cache/coursier/v1/https/jars.example/maven2/com/acme/{name}/2.0"
        write_files(folder, {f"{name}-2.0.pom": pom(f"com.acme:{name}:2.0", "")})
        with zipfile.ZipFile(folder / f"{name}-2.0-sources.jar", "w") as jar:
            for path, text in split_files(SCALA_LIBRARY).items():
                jar.writestr(path, text)
    files = {
        build: SCALA_BUILDS[build],
        "project/Versions.scala": 'object Versions { val post = "2.0" }\n',
        "Shop.scala": "import com.acme.post._\nclass Shop(client: Client) { client.send.map(_.json) }\n",
    }
    check(
        engine,
        engine.add(root, files),
        symbol="Reply.json",
        definition="com.acme/post_2.13@2.0 com/acme/post/clients.scala:3",
        use="Shop.scala:2",
        package="post",
        frame="\tat com.acme.post.Reply.json(clients.scala:3)",
    )
