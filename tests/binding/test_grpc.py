import pytest

from code_context.languages.reading import parse_file
from tests.support import split_files

PROTO = """
    #- shop.proto
    syntax = "proto3";
    package shop;
    service Catalog { rpc GetItem(Query) returns (Query) {} }
    service Archive { rpc GetItem(Query) returns (stream Query); }
    message Query {}
"""
# The lines that say `yes` serve or call Catalog.GetItem. No generated code is at hand.
PROGRAMS = {
    "main.go": """
        package main
        import pb "example.com/gen/shop"
        type server struct{ pb.UnimplementedCatalogServer; next pb.CatalogClient }
        func (s *server) GetItem(q *pb.Query) {} // yes
        func show(s *server) {
            reply, _ := pb.NewCatalogClient(nil).GetItem(nil) // yes
            s.next.GetItem(nil) // yes
            reply.GetItem()
            pb.NewArchiveClient(nil).GetItem(nil)
        }
    """,
    "main.py": """
        import shop_pb2_grpc
        class Server(shop_pb2_grpc.CatalogServicer):
            def __init__(self, channel):
                self.next = shop_pb2_grpc.CatalogStub(channel)
            def GetItem(self, request, context):  # yes
                self.next.GetItem(request)  # yes
                shop_pb2_grpc.ArchiveStub(None).GetItem(request)
    """,
    "Main.java": """
        import shop.CatalogGrpc;
        class Server extends CatalogGrpc.CatalogImplBase {
            CatalogGrpc.CatalogBlockingStub next;
            public void getItem(Object query, Object observer) { // yes
                next.withDeadlineAfter(1, null).getItem(query); // yes
                CatalogGrpc.newFutureStub(null).getItem(query); // yes
                new CatalogClient().getItem();
            }
        }
        class CatalogClient { void getItem() {} }
    """,
    "Main.kt": """
        import shop.CatalogGrpcKt
        class Server : CatalogGrpcKt.CatalogCoroutineImplBase() {
            private val next = CatalogGrpcKt.CatalogCoroutineStub(null)
            override suspend fun getItem(query: Query) { // yes
                next.getItem(query) // yes
            }
        }
    """,
    "Main.cs": """
        using Shop;
        class Server : Catalog.CatalogBase {
            public override async Task GetItem(Query query, ServerCallContext context) { // yes
                var next = new Catalog.CatalogClient(null);
                await next.GetItemAsync(query); // yes
            }
        }
    """,
    "main.js": """
        const grpc = require("@grpc/grpc-js");
        const shop = grpc.loadPackageDefinition(definition).shop;
        const next = new shop.Catalog("host");
        function find(call, done) { // yes
          next.getItem({}, done); // yes
          localStorage.getItem("key");
        }
        new grpc.Server().addService(shop.Catalog.service, { getItem: find });
    """,
    "main.ts": """
        import { ClientGrpc, GrpcMethod } from "@nestjs/microservices";
        interface Catalog { getItem(query: object): object }
        export class Items {
          private next: Catalog;
          constructor(client: ClientGrpc) { this.next = client.getService<Catalog>("Catalog"); }
          @GrpcMethod("Catalog")
          getItem(query: object) { // yes
            return this.next.getItem(query); // yes
          }
        }
    """,
    "main.rb": """
        class Server < Shop::Catalog::Service
          def get_item(query, call) # yes
            stub = Shop::Catalog::Stub.new("host")
            stub.get_item(query) # yes
          end
        end
    """,
    "main.php": """
        <?php
        class Server implements Shop\\CatalogInterface {
            public function GetItem($context, $query) { // yes
                $next = new Shop\\CatalogClient("host");
                $next->GetItem($query); // yes
            }
        }
    """,
    "main.rs": """
        use shop::catalog_client::CatalogClient;
        use shop::catalog_server::Catalog;
        struct Server;
        impl Catalog for Server {
            async fn get_item(&self, query: Query) { // yes
                let mut next = CatalogClient::connect("host").await?;
                next.get_item(query).await; // yes
            }
        }
    """,
    "main.cc": """
        #include "shop.grpc.pb.h"
        class Server final : public Catalog::Service {
          std::unique_ptr<Catalog::Stub> next_;
          Status GetItem(ServerContext* context, const Query* query, Query* reply) override { // yes
            return next_->GetItem(nullptr, *query, reply); // yes
          }
        };
    """,
}
WITH_STUBS = """
    #- server/go.mod
    module server

    #- server/main.go
    package main
    type catalog struct{}
    func (c *catalog) GetItem(id string) string { return load(id) }
    func load(id string) string { return id }

    #- server/pb/shop_grpc.pb.go
    package pb
    type CatalogServer interface { GetItem(id string) string }

    #- web/go.mod
    module web

    #- web/main.go
    package main
    import "web/pb"
    func show(c pb.CatalogClient) string { return c.GetItem("1") }
    func old(c pb.ArchiveClient) string { return c.GetItem("1") }

    #- web/pb/shop_grpc.pb.go
    package pb
    type CatalogClient interface { GetItem(id string, opts ...int) string }
    type ArchiveClient interface { GetItem(id string, opts ...int) string }
"""


@pytest.mark.parametrize("path", PROGRAMS)
def test_an_rpc_lists_its_servers_and_clients(engine, tmp_path, path):
    files = split_files(PROTO) | split_files(f"\n        #- {path}{PROGRAMS[path]}")
    uses = engine.find_references(engine.add(tmp_path, files), "shop.proto:3:Catalog.GetItem").references
    expected = {number for number, line in enumerate(files[path].split("\n"), 1) if line.endswith("yes")}
    assert {it.line for it in uses if it.certainty == "resolved"} == expected


def test_calls_cross_from_a_client_to_the_server_through_generated_stubs(engine, tmp_path):
    project = engine.add(tmp_path, split_files(PROTO) | split_files(WITH_STUBS))
    uses = engine.find_references(project, "server/main.go:3:catalog.GetItem").references
    assert {(it.path, it.line) for it in uses} == {("shop.proto", 3), ("web/main.go", 3)}
    callees = engine.trace_calls(project, "show", direction="callees").render()
    assert "catalog.GetItem server/main.go:3 [implements Catalog.GetItem]" in callees and "3 load" in callees
    callers = engine.trace_calls(project, "load", direction="callers").render()
    assert "show" in callers and "old" not in callers


def test_copies_of_a_proto_file_are_one_rpc(engine, tmp_path):
    files = split_files(PROTO) | split_files(WITH_STUBS)
    project = engine.add(tmp_path, files | {"server/shop.proto": files["shop.proto"]})
    callees = engine.trace_calls(project, "show", direction="callees", depth=1).render()
    assert callees.count("Catalog.GetItem") == 1


def test_types_are_followed_through_packages_and_nesting(check):
    check("""
        #- common/money.proto
        package shop.common;
        message $0Money { enum $1Unit { EURO = 0; } «1|Unit» unit = 1; }

        #- cart.proto
        package shop.cart;
        import "common/money.proto";
        message Unit {}
        message Cart {
          map<string, common.«Money»> totals = 1 [(rule) = { Money: 1 }];
          oneof price { .shop.common.«Money».«1|Unit» unit = 2; Unit own = 3; } // Money
        }
        service Carts { rpc Total(stream Cart) returns (shop.common.«Money») { option (http) = { get: "/" }; } }
    """)


def test_a_proto_file_has_definitions():
    text = """option a = "b";
// Sells.
service Shop { rpc Buy(Order) returns (Order); }
message Order { reserved 2; repeated int32 message = 1; enum State { option allow_alias = true; NEW = 0; } }
"""
    symbols = parse_file("a.proto", text).symbols
    assert [(it.kind, it.qualified_name) for it in symbols] == [
        ("interface", "Shop"),
        ("method", "Shop.Buy"),
        ("struct", "Order"),
        ("field", "Order.message"),
        ("enum", "Order.State"),
        ("variant", "Order.State.NEW"),
    ]
    assert symbols[0].doc == "Sells."


def test_a_broken_proto_file_is_reported_and_its_names_stay_mentions(engine, tmp_path):
    project = engine.add(tmp_path, {"a.proto": "service Shop {\n  rpc Buy(Order) returns (Order);\n"})
    assert [it.line for it in engine.find_references(project, "Buy").mentions] == [2]
    assert "line 1 never ends" in engine.get_index_status(project).render()
