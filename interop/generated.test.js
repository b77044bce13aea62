// The schemas that Pydantic and Zod write: each provider's export passes its SDK, and an answer casts back.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import Ajv2020 from 'ajv/dist/2020.js';

import { acceptances } from './acceptance.js';
import { fromLines, toLines } from './jsonl.js';
import { agentcast } from './programs.js';

const folder = fileURLToPath(new URL('../testdata/generated', import.meta.url));
const recursive = ['pydantic-formula', 'pydantic-outline', 'zod-outline'];
const isStrict = { openai: true, anthropic: true };

/**
 * Gives a value as a model would under a strict export, going by the export alone.
 * @param {any} root
 * @param {any} schema
 * @param {any} value
 * @returns {any} The answer, or undefined if the schema has no place for the value.
 */
function answerTo(root, schema, value) {
  if (schema.description?.includes('written out as JSON text')) return JSON.stringify(value);
  if (schema.$ref) return answerTo(root, root.$defs[schema.$ref.split('/').at(-1)], value);
  if (schema.anyOf) return schema.anyOf.map((branch) => answerTo(root, branch, value)).find((answer) => answer !== undefined);
  if (schema.enum) return schema.enum.includes(value) ? value : undefined;
  if (Array.isArray(value)) return schema.items && value.map((item) => answerTo(root, schema.items, item));
  if (value === null) return schema.type === 'null' ? null : undefined;
  if (typeof value !== 'object') return schema.type.replace('integer', 'number') === typeof value ? value : undefined;
  if (!schema.properties) return undefined;
  const answer = {};
  for (const [key, member] of Object.entries(value)) {
    answer[key] = schema.properties[key] && answerTo(root, schema.properties[key], member);
    if (answer[key] === undefined) return undefined;
  }
  for (const key of schema.required ?? []) answer[key] ??= null;
  return answer;
}

/**
 * Under openai, an absent field that may be null comes back as null.
 * @param {unknown} value
 * @returns {unknown}
 */
const withoutNulls = (value) => JSON.parse(JSON.stringify(value), (_key, member) => member ?? undefined);

for (const name of readdirSync(folder)) {
  const file = join(folder, name, 'schema.json');
  const values = fromLines(readFileSync(join(folder, name, 'instances.jsonl'), 'utf8'));
  for (const [dialect, accepts] of Object.entries(acceptances)) {
    test(`${dialect} and ${name}`, () => {
      const exported = agentcast(['compile', '--schema', file, '--dialect', dialect]);
      if (recursive.includes(name) && ['anthropic', 'openapi-3.0'].includes(dialect)) {
        assert.equal(exported.status, 2);
        assert.match(exported.stderr, /cannot hold the recursion/);
        return;
      }
      assert.equal(exported.status, 0, exported.stderr);
      const schema = JSON.parse(exported.stdout);
      accepts(schema);

      const answers = isStrict[dialect] ? values.map((value) => answerTo(schema, schema, value)) : values;
      if (dialect !== 'openapi-3.0') {
        const isAllowed = new Ajv2020({ strict: false, validateFormats: false, multipleOfPrecision: 9 }).compile(schema);
        assert.deepEqual(answers.filter((answer) => !isAllowed(answer)), [], 'the export refuses these answers');
      }
      const replies = toLines(answers.map((answer) => JSON.stringify(answer)));
      const cast = agentcast(['cast', '--schema', file, '--dialect', dialect, '--formats', 'loose', '--lines', '--field', ''], replies);
      assert.equal(cast.status, 0, cast.stderr);
      const got = fromLines(cast.stdout).map(({ value }) => value);
      assert.deepEqual(dialect === 'openai' ? withoutNulls(got) : got, dialect === 'openai' ? withoutNulls(values) : values);
    });
  }
}
