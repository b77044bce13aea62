// The scripted model: it records each conversation, and gives the next of replies.json.
import { appendFileSync, readFileSync } from 'node:fs';

export async function chat(messages: { role: string; content: string }[]): Promise<string> {
  const turn = Math.floor(messages.length / 2);
  appendFileSync('conversations.jsonl', `${JSON.stringify(messages)}\n`);
  return JSON.parse(readFileSync('replies.json', 'utf8'))[turn];
}
