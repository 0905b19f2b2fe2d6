import { readFileSync } from "node:fs";

const tasks = readFileSync("tasks.jsonl", "utf8").trim().split("\n").map((line) => JSON.parse(line));

export default {
  prompts: ["{{input}}"],
  providers: ["openai:chat:m"],
  tests: tasks.map(({ input, expected }) => ({ vars: { input }, assert: [{ type: "contains", value: expected }] })),
};
