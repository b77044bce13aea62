// What stands in for each dialect's owner, since no API is called.
import assert from 'node:assert/strict';

import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import schemas from '@apidevtools/openapi-schemas';
import Ajv04 from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { toStrictJsonSchema } from 'openai/lib/transform';

export const isOpenAPI = addFormats(new Ajv04({ strict: false })).compile(schemas.openapiV3);

/**
 * @param {object} schema
 * @returns {object}
 */
export function documentWith(schema) {
  const content = { 'application/json': { schema: { $ref: '#/components/schemas/Answer' } } };
  return {
    openapi: '3.0.3',
    info: { title: 'Answers', version: '1' },
    paths: { '/answer': { get: { responses: { 200: { description: 'The answer', content } } } } },
    components: { schemas: { Answer: schema } },
  };
}

/**
 * Makes the one change that is expected of Anthropic's SDK: it moves patterns into
 * descriptions, although the API takes them.
 * @param {object} schema
 * @returns {object}
 */
function withPatternsInDescriptions(schema) {
  return JSON.parse(JSON.stringify(schema), (_key, node) => {
    if (node?.type !== 'string' || node.pattern === undefined) return node;
    const { pattern, description, ...rest } = node;
    return { ...rest, description: [description, `{pattern: ${JSON.stringify(pattern)}}`].filter(Boolean).join('\n\n') };
  });
}

// Google's SDK sends a JSON Schema untouched, so Gemini's is held to the keywords that the SDK lists.
const geminiKeywords = '$defs $ref type format title description enum items prefixItems minItems maxItems minimum maximum anyOf properties additionalProperties required'.split(' ');

/** @param {any} schema */
function hasGeminiKeywords(schema) {
  assert.deepEqual(Object.keys(schema).filter((keyword) => !geminiKeywords.includes(keyword)), []);
  const { $defs = {}, properties = {}, anyOf = [], prefixItems = [], items, additionalProperties } = schema;
  const inner = [...Object.values($defs), ...Object.values(properties), ...anyOf, ...prefixItems, items, additionalProperties];
  inner.filter((sub) => typeof sub === 'object').forEach(hasGeminiKeywords);
}

/**
 * For each dialect, a check that throws unless it takes the export. The SDKs must find nothing to change.
 * @type {Record<string, (schema: any) => void>}
 */
export const acceptances = {
  openai: (schema) => assert.deepEqual(toStrictJsonSchema(structuredClone(schema)), schema),
  anthropic: (schema) => {
    assert.equal(schema.type, 'object'); // which the SDK needs, but checks elsewhere
    assert.deepEqual(transformJSONSchema(structuredClone(schema)), withPatternsInDescriptions(schema));
  },
  gemini: hasGeminiKeywords,
  'openapi-3.0': (schema) => assert.ok(isOpenAPI(documentWith(schema)), JSON.stringify(isOpenAPI.errors)),
};
