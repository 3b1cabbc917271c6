// Use the daemon through the TypeScript SDK, and print what came back as JSON.
// Arguments: the folder that holds node_modules, a project's id, and a URL or the command of a stdio server.
import { createRequire } from "node:module";

const [folder, project_id, target, ...args] = process.argv.slice(2);
const sdk = (path) => createRequire(`${folder}/`)(`@modelcontextprotocol/sdk/client/${path}.js`);

const client = new (sdk("index").Client)({ name: "test", version: "1" });
await client.connect(
  target.startsWith("http")
    ? new (sdk("streamableHttp").StreamableHTTPClientTransport)(new URL(target))
    : new (sdk("stdio").StdioClientTransport)({ command: target, args, env: process.env }),
);

const progress = [];
const call = (name, values) =>
  client.callTool({ name, arguments: { project_id, ...values } }, undefined, { onprogress: (it) => progress.push(it) });
const seen = {
  instructions: client.getInstructions(),
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  found: await call("find_symbol", { symbol: "total" }),
  refused: await call("find_symbol", { symbol: "" }),
  prompt: await client.getPrompt({ name: "trace_impact", arguments: { target: "total" } }),
  templates: (await client.listResourceTemplates()).resourceTemplates.length,
  resource: await client.readResource({ uri: `code-context://projects/${project_id}/statistics` }),
  progress,
};
await client.close();
console.log(JSON.stringify(seen));
