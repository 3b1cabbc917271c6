"""Callers over HTTP and gRPC in other projects."""

from tests.siblings.pairs import add, counts, places

SERVER = """
    #- app.py
    from flask import Flask
    app = Flask(__name__)
    @app.post("/carts/<int:cart>/empty")
    def empty(cart): ...
"""
PROTO = """
    #- shop.proto
    syntax = "proto3";
    package shop;
    service Catalog { rpc GetItem(Query) returns (Query) {} }
    message Query {}
"""
CLIENT = """
    #- main.go
    package main
    import pb "example.com/gen/shop"
    func show() { pb.NewCatalogClient(nil).«GetItem»(nil) }
"""


def test_a_request_from_another_project_is_never_more_than_possible(engine, tmp_path):
    server, _ = add(engine, tmp_path / "server", SERVER)
    web, marked = add(
        engine,
        tmp_path / "web",
        """
        #- cart.js
        export function clear(id) {
          fetch(«`/carts/${id}/empty`», { method: "POST" });
          fetch(`/carts/${id}/empty`, { method: "DELETE" });
        }
        """,
    )
    own_request = "#- client.js\n    fetch('/carts/1/empty', { method: 'POST' })"
    add(engine, tmp_path / "lookalike", f"{SERVER}    {own_request}")

    assert "not asked for callers: 2 other projects" in engine.find_references(server, "POST /carts/7/empty").render()
    listed = engine.find_references(server, "POST /carts/7/empty", across_projects=True)
    assert places(listed.references) == places(listed.references, "possible") == marked
    assert counts(engine.find_references(server, "POST /carts/7/empty")) == {web: (0, 1)}
    assert counts(engine.analyze_impact(server, "empty")) == {web: (0, 1)}
    assert places(engine.analyze_impact(server, "empty", across_projects=True).edits, "possible") == marked


def test_an_rpcs_client_is_resolved_if_its_project_has_the_same_service(engine, tmp_path):
    serving = """    #- server.py
    import shop_pb2_grpc
    class Server(shop_pb2_grpc.CatalogServicer):
        def GetItem(self, request, context): ...
    """
    server, _ = add(engine, tmp_path / "server", PROTO + serving)
    with_copy, sure = add(engine, tmp_path / "with-copy", PROTO + CLIENT)
    by_name, doubtful = add(engine, tmp_path / "by-name", CLIENT)
    add(engine, tmp_path / "another", PROTO.replace("package shop", "package museum") + CLIENT)

    for symbol in ("Catalog.GetItem", "Server.GetItem"):
        calls = [
            it for it in engine.find_references(server, symbol, across_projects=True).references if it.kind == "call"
        ]
        assert (places(calls, "resolved"), places(calls, "possible")) == (sure, doubtful)
    assert counts(engine.analyze_impact(server, "Server.GetItem")) == {with_copy: (2, 0), by_name: (0, 1)}


def test_a_declaration_over_several_lines_is_no_caller(engine, root):
    routes = """
        #- app.js
        import { Router } from "express";
        const router = Router();
        router.post(
          "/carts/:id/empty",
          async (request, response) => {},
        );
    """
    assert engine.find_references(add(engine, root, routes)[0], "POST /carts/7/empty").references == []
