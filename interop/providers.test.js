// Each provider takes our exports of the sample shapes, and an openapi-3.0 export can be pasted into a document.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { acceptances, documentWith, isOpenAPI } from './acceptance.js';
import { testExports } from './exports.js';

for (const [dialect, accepts] of Object.entries(acceptances)) testExports(dialect, accepts);

test("OpenAPI's validator refuses what only later dialects have", () => {
  for (const field of [{ type: ['string', 'null'] }, { type: 'null' }, { const: 1 }, { exclusiveMinimum: 0 }, { required: [] }]) {
    assert.equal(isOpenAPI(documentWith({ type: 'object', properties: { field } })), false, JSON.stringify(field));
  }
});
