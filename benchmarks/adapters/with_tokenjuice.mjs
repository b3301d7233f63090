// Answer {"id", "text", "exit_code"} lines with tokenjuice's view. Runs in the folder where it is installed.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { reduceExecution } = await import(pathToFileURL("node_modules/tokenjuice/dist/index.js"));

// readline would also end a line at U+2028, which the requests escape.
for await (const line of createInterface({ input: process.stdin })) {
  const { id, text, exit_code } = JSON.parse(line);
  const started = performance.now();
  const result = await reduceExecution({ toolName: "exec", combinedText: text, exitCode: exit_code ?? undefined });
  console.log(JSON.stringify({ id, output: result.inlineText, ms: performance.now() - started }));
}
