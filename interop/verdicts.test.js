// Ajv, given an export, accepts exactly the values that agentcast accepts.
import assert from 'node:assert/strict';

import Ajv07 from 'ajv';
import Ajv04 from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import Ajv2020 from 'ajv/dist/2020.js';

import { testExports } from './exports.js';
import { fromLines, toLines } from './jsonl.js';
import { mutants } from './mutate.js';
import { agentcast } from './programs.js';

const seed = 20_240_229;
const mutantsPerShape = 1000;

// OpenAPI 3.0 is draft 4 with nullable, which Ajv knows.
const judges = { '2020-12': Ajv2020, 'draft-07': Ajv07, 'openapi-3.0': Ajv04 };

/**
 * @param {unknown} shape
 * @param {unknown[]} values
 * @returns {(string | undefined)[]} For each value, agentcast's error if it has one.
 */
function ourErrors(shape, values) {
  const { status, stdout, stderr } = agentcast(['validate', '--shape', JSON.stringify(shape), '--lines'], toLines(values));
  const errors = new Map(fromLines(stdout).map(({ line, error }) => [line, error]));
  assert.equal(status, errors.size > 0 ? 1 : 0, stderr);
  assert.match(stderr, new RegExp(`^agentcast: ${values.length} checked`, 'm'));
  return values.map((_, index) => errors.get(index + 1));
}

for (const [dialect, Ajv] of Object.entries(judges)) {
  testExports(dialect, (schema, sample) => {
    const ajvAccepts = addFormats(new Ajv({ strict: true, allowUnionTypes: true })).compile(schema);
    // The round trip drops the fields that a sample has set to undefined.
    const [valid, invalid] = [sample.valid, sample.invalid].map((values) => fromLines(toLines(values)));
    assert.deepEqual(valid.filter((value) => !ajvAccepts(value)), [], 'the export refuses valid values');
    assert.deepEqual(invalid.filter((value) => ajvAccepts(value)), [], 'the export accepts invalid values');

    const generated = mutants(valid, mutantsPerShape, seed);
    const verdicts = new Set(generated.map((value) => ajvAccepts(value)));
    assert.deepEqual(verdicts, new Set(invalid.length > 0 ? [true, false] : [true]), 'the verdicts among the generated values');

    const values = [...valid, ...invalid, ...generated];
    ourErrors(sample.shape, values).forEach((error, index) => {
      const value = values[index];
      assert.equal(error === undefined, ajvAccepts(value), `Ajv disagrees on ${JSON.stringify(value)}; agentcast says: ${error ?? 'valid'}`);
    });
  });
}
