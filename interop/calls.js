// Tool calls and their results, for each client to make.

const person = { name: 'string', age: 'integer(0..150)' };
const personSchema = {
  type: 'object',
  properties: { name: { type: 'string' }, age: { type: 'integer', minimum: 0, maximum: 150 } },
  required: ['name', 'age'],
};
const ada = { name: 'Ada', age: 36 };
const tooOld = { name: 'Ada', age: 200 };
const tooOldIssue = { code: 'range', path: '/age', message: "field 'age' should be at most 150, got 200" };

/**
 * @param {string} error
 * @returns {string}
 */
const feedback = (error) =>
  `Your previous response did not match the required shape. Error: ${error}\n\n` +
  'Try again. Respond with ONLY valid JSON that fixes the error above.';
const expectedPerson = `\n\nExpected shape: ${JSON.stringify(person)}`;

/**
 * A line of the results of an OpenAI batch.
 * @param {object} message
 * @returns {object}
 */
function batchLine(message) {
  const choice = { index: 0, message: { role: 'assistant', ...message }, finish_reason: 'stop' };
  const body = { object: 'chat.completion', choices: [choice] };
  return { id: 'batch_req_1', custom_id: 'doc-1', response: { status_code: 200, body }, error: null };
}
const expiredLine = { id: 'batch_req_2', custom_id: 'doc-2', response: null, error: { code: 'batch_expired', message: 'Too late' } };
const noAnswer = 'No answer arrived. Answer the request again.\n\nRespond with ONLY valid JSON of this type:\n{\n name: string\n age: integer // >= 0, <= 150\n}';
const cutOff = 'the reply was cut off before its JSON was complete; send the whole answer again, shorter if need be';

const noTool = 'there is no tool "wave"; the tools are: none';
const notRun = `This call was not run: ${noTool}. Try again.`;

/** The files of --shapes. */
export const namedShapes = { 'person.json': person, 'count.schema.json': { type: 'integer', minimum: 0 } };

/**
 * For each tool: the case, the arguments, and the whole result or what the text of an isError result matches.
 * @type {Record<string, [string, object, object | RegExp][]>}
 */
export const calls = {
  extract_json: [
    ['a fence', { text: 'Sure:\n```json\n{"a": "<é😀>"}\n```' }, { value: { a: '<é😀>' }, found: true, source: 'fenced_json' }],
    ['a list', { text: 'It is [1, 2].' }, { value: [1, 2], found: true, source: 'balanced_substring' }],
    ['an empty list of repairs', { text: 'null', repair: true }, { value: null, found: true, source: 'whole', repairs: [] }],
    ['no JSON', { text: 'I cannot help.' }, { value: null, found: false, source: 'none' }],
    ['a bad argument', { text: '{}', repair: [] }, /repair/],
  ],
  validate_response: [
    ['a valid value', { value: ada, shape: person }, { valid: true }],
    ['a schema', { value_json: JSON.stringify(ada), schema: personSchema }, { valid: true }],
    ['a named shape', { value: { age: 36 }, shape_name: 'person' }, { valid: false, error: "missing required field 'name'" }],
    ['details', { value: tooOld, shape: person, details: true }, { valid: false, error: tooOldIssue.message, errors: [tooOldIssue] }],
    ['a bad shape', { value: ada, shape: { name: 'strng' } }, /strng.*string/],
  ],
  build_retry_prompt: [
    ['an error', { attempts: [{ text: '{}', error: 'no name' }], expected_shape: person }, { feedback: feedback('no name') + expectedPerson }],
    ['no error', { attempts: [{ text: '7', parsed: 7 }] }, { feedback: feedback('value did not match the expected shape') }],
    ['no attempts', { attempts: [] }, /attempts/],
  ],
  compile_shape: [
    ['the default dialect', { shape: person }, { schema: { $schema: 'https://json-schema.org/draft/2020-12/schema', ...personSchema } }],
    ['a rule that is lost', { shape: { site: 'uri' }, dialect: 'openai' }, {
      schema: {
        type: 'object',
        properties: { site: { type: 'string', description: '{format: "uri"}' } },
        required: ['site'],
        additionalProperties: false,
      },
      warnings: [`field 'site': openai cannot enforce format: "uri"; it is in the description`],
    }],
    ['an unknown dialect', { shape: person, dialect: 'xml' }, /dialect.*openai/],
  ],
  validate_batch: [
    ['valid lines', { jsonl: '1\n2\n', shape_name: 'count' }, { total: 2, valid_count: 2, invalid_count: 0, failures: [], top_errors: [] }],
    ['a failing value', { values: [ada, tooOld], shape: person }, {
      total: 2,
      valid_count: 1,
      invalid_count: 1,
      failures: [{ index: 1, error: tooOldIssue.message }],
      top_errors: [{ code: 'range', path: '/age', count: 1 }],
    }],
    ['an unknown name', { values: [ada], shape_name: 'nobody' }, /shape_name.*nobody/],
  ],
  cast_tool_calls: [
    ['a call in text', { text: 'Now. [greet(name="Ada", age=36)]', tools: [{ name: 'greet', inputSchema: personSchema }] }, {
      valid: true,
      calls: [{ name: 'greet', valid: true, arguments: ada, repairs: [] }],
      text: 'Now.',
    }],
    ['no call', { text: 'Hello.', tools: [] }, { valid: true, calls: [], text: 'Hello.' }],
    ['an unknown tool', { text: '[wave()]', tools: [] }, {
      valid: false,
      calls: [{ name: 'wave', valid: false, reason: 'invalid', error: noTool, feedback: notRun }],
      text: '',
      reason: 'invalid',
      error: `call 1: ${noTool}`,
      feedback: `Call 1: ${notRun}`,
    }],
    ['no tools', { text: 'Hello.' }, /tools/],
  ],
  cast_response: [
    ['a valid reply', { text: JSON.stringify(ada), shape: person }, { valid: true, value: ada, source: 'whole', repairs: [] }],
    ['a repair', { text: 'Here: {"name": "Ada", "age": 36,}', shape_name: 'person' }, {
      valid: true,
      value: ada,
      source: 'balanced_substring',
      repairs: [{ code: 'trailing_comma', path: '' }],
    }],
    ['a failing value', { text: JSON.stringify(tooOld), shape: person }, {
      valid: false,
      reason: 'invalid',
      error: tooOldIssue.message,
      feedback: feedback(tooOldIssue.message) + expectedPerson,
      errors: [tooOldIssue],
      candidate: tooOld,
    }],
    ['a batch line', { response: batchLine({ content: JSON.stringify(ada) }), shape: person }, {
      id: 'doc-1',
      valid: true,
      value: ada,
      source: 'whole',
      repairs: [],
    }],
    ['a model that refused', { response: batchLine({ content: null, refusal: 'I cannot help.' }), shape: person }, {
      id: 'doc-1',
      valid: false,
      reason: 'refused',
      error: 'the model or a filter declined: I cannot help.',
      feedback: noAnswer,
    }],
    ['a request that failed', { response: expiredLine, shape: person }, {
      id: 'doc-2',
      valid: false,
      reason: 'failed',
      error: 'the request failed: Too late (batch_expired)',
      feedback: noAnswer,
    }],
    ['a partial object', { text: '{"age": 36, "name": "Ad', shape: person, partial: true }, {
      valid: false,
      reason: 'truncated',
      error: cutOff,
      feedback: feedback(cutOff) + expectedPerson,
      partial: { age: 36, name: 'Ad' },
    }],
    ['a partial list', { text: '["a", "b', shape: 'string[]', partial: true }, {
      valid: false,
      reason: 'truncated',
      error: cutOff,
      feedback: `${feedback(cutOff)}\n\nExpected shape: string[]`,
      partial: ['a', 'b'],
    }],
    ['no shape', { text: '{}' }, /shape.*schema/],
  ],
};
