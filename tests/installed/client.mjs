// Read {server, calls} on stdin, make the calls with the official TypeScript client, and print their texts.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const { server, calls } = await json(process.stdin);
const client = new Client({ name: "acceptance", version: "1" });
await client.connect(new StdioClientTransport(server));
const texts = [(await client.listTools()).tools.map((tool) => tool.name).join(" ")];
for (const [name, args] of calls) {
  texts.push((await client.callTool({ name, arguments: args })).content[0].text);
}
await client.close();
console.log(JSON.stringify(texts));
