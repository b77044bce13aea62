// The programs of docs/recipes.md work as printed, with the page's own two replies from a scripted model.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { fromLines } from './jsonl.js';
import { fences, pythonEnv, shell } from './manual.js';
import { folderOf } from './programs.js';

const page = 'recipes.md';
const here = import.meta.dirname;

const [dialogue] = fences(page, '# Recipes', 'text');
const [wrongReply, feedbackStart, goodReply] = dialogue.trimEnd().split('\n').map((line) => line.replace(/^\w+: +| \.\.\.$/g, ''));
const fault = "field 'items[0].qty' should be at least 1, got 0";

/**
 * @typedef {object} Recipe
 * @property {string} heading
 * @property {string} label Of the program's fence.
 * @property {string} extension
 * @property {(folder: string) => string} prepare Sets up the reader's project, and returns the commands that run it.
 * @property {() => Record<string, string>} [env]
 */

/** @type {Recipe[]} */
const recipes = [
  { heading: '## Python, with Pydantic', label: 'python', extension: 'py', env: pythonEnv, prepare: () => 'python main.py' },
  {
    heading: '## TypeScript, with Zod',
    label: 'ts',
    extension: 'ts',
    prepare(folder) {
      symlinkSync(join(here, 'node_modules'), join(folder, 'node_modules'));
      writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
      const compiled = shell('node_modules/.bin/tsc --strict --module nodenext --skipLibCheck main.ts', folder);
      assert.equal(compiled.status, 0, compiled.stdout);
      return 'node main.js';
    },
  },
  {
    heading: '## Go, with a struct',
    label: 'go',
    extension: 'go',
    prepare(folder) {
      symlinkSync(join(here, '..'), join(folder, '..', 'agentcast'));
      const commands = fences(page, this.heading, 'sh')[0].trimEnd().split('\n');
      const run = commands.pop();
      const made = shell(commands.join('\n'), folder);
      assert.equal(made.status, 0, made.stderr);
      return run;
    },
  },
];

for (const recipe of recipes) {
  test(recipe.heading.replace('## ', ''), async (t) => {
    const [program] = fences(page, recipe.heading, recipe.label);
    const folder = join(folderOf(t, {}), 'invoices');
    mkdirSync(folder);
    writeFileSync(join(folder, `main.${recipe.extension}`), program);
    copyFileSync(join(here, 'testdata', `model.${recipe.extension}`), join(folder, `model.${recipe.extension}`));
    const command = recipe.prepare(folder);

    /** @param {string[]} replies */
    function runWith(replies) {
      const record = join(folder, 'conversations.jsonl');
      writeFileSync(record, '');
      writeFileSync(join(folder, 'replies.json'), JSON.stringify(replies));
      const run = shell(command, folder, recipe.env?.());
      return { ...run, conversations: fromLines(readFileSync(record, 'utf8')) };
    }

    await t.test('gets the object after one retry', () => {
      const { status, stdout, stderr, conversations } = runWith([wrongReply, goodReply]);
      assert.equal(status, 0, stderr);
      const [, promised] = /\(.*invoice\)+;? +(?:#|\/\/) (.*\n)/.exec(program);
      assert.equal(stdout, promised);

      assert.deepEqual(conversations.map((messages) => messages.map(({ role }) => role)), [['user'], ['user', 'assistant', 'user']]);
      const [prompt, reply, feedback] = conversations[1].map(({ content }) => content);
      assert.match(prompt, /^Acme bills us.*("qty"|\n +qty: integer \/\/ >= 1\n)/s, 'the prompt should end with the schema, or with its type');
      assert.equal(reply, wrongReply);
      assert.equal(feedback.split('\n')[0], feedbackStart);
    });

    await t.test('gives up after the second wrong reply, and says why', () => {
      const { status, stdout, stderr, conversations } = runWith([wrongReply, wrongReply, goodReply]);
      assert.equal(status, 1, stderr);
      assert.equal(stdout, '');
      assert.ok(stderr.includes(fault), stderr);
      assert.equal(conversations.length, 2);
    });
  });
}
