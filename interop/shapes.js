// Shapes that between them use every construct of the shape language.

/**
 * @typedef {object} Sample
 * @property {unknown} shape
 * @property {unknown[]} valid Values that the shape must accept.
 * @property {unknown[]} invalid Values that it must refuse; none if it cannot fail.
 * @property {Record<string, RegExp>} [refusedBy] The dialects that cannot export it, and their errors.
 */

/**
 * @param {object} base
 * @param {...object} changes
 * @returns {object[]} A copy of base for each change.
 */
const variants = (base, ...changes) => changes.map((change) => ({ ...base, ...change }));

/**
 * Describes an object shape by one valid value, and the changes to it that stay valid and that do not.
 * @param {object} shape
 * @param {object} base
 * @param {object[]} allowed
 * @param {object[]} forbidden
 * @returns {Sample}
 */
const record = (shape, base, allowed, forbidden) => ({ shape, valid: variants(base, {}, ...allowed), invalid: variants(base, ...forbidden) });

/**
 * @param {number} count
 * @param {string} type
 * @returns {Record<string, string>}
 */
const fields = (count, type) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`f${i}`, type]));

/**
 * @param {number} depth
 * @param {unknown} leaf
 * @returns {unknown}
 */
const nest = (depth, leaf) => (depth === 0 ? leaf : { in: nest(depth - 1, leaf) });

const recursion = { anthropic: /cannot hold the recursion/, 'openapi-3.0': /cannot hold the recursion/ };
const clash = /cannot be told from the plain string/;

/** @type {Record<string, Sample>} */
export const samples = {
  'the flat types': record(
    { s: 'string', n: 'number', b: 'boolean', a: 'array', o: 'object', os: 'string?', on: 'number?', ob: 'boolean?', oa: 'array?', oo: 'object?' },
    { s: 'x', n: 1.5, b: true, a: [1], o: { k: 1 } },
    [{ os: '', on: 0, ob: false, oa: [], oo: {} }, { undeclared: 1 }],
    [{ os: null }, { a: {} }, { o: [] }, { n: '1' }],
  ),
  'integer, null and any': record({ i: 'integer', z: 'null', x: 'any' }, { i: 3, z: null, x: null }, [{ x: [{}] }], [{ i: 3.7 }, { z: 0 }, { x: undefined }]),
  formats: record(
    { email: 'email', date: 'date', time: 'time', at: 'date-time', uri: 'uri', id: 'uuid' },
    { email: 'ada@example.com', date: '2024-02-29', time: '09:30:00Z', at: '2024-02-29T09:30:00.5+01:00', uri: 'https://example.com/a?b=c', id: '3f2b8c1e-5d4a-4b6f-9a7e-0c1d2e3f4a5b' },
    [{ uri: 'urn:isbn:0451450523' }],
    [{ email: '@example.com' }, { date: '2023-02-29' }, { time: '25:00:00Z' }, { at: '2024-02-29' }, { uri: '/a' }, { id: '3f2b8c1e' }],
  ),
  'other spellings': record(
    { a: ' STR ', b: 'int', c: 'float', d: 'bool', e: 'list', f: 'dict', g: 'None', h: 'datetime', i: 'url', j: 'Array<int>', k: 'list[str]', l: 'Record<string,bool>', m: 'dict[str, int]' },
    { a: '', b: 1, c: 0.5, d: true, e: [], f: {}, g: null, h: '2024-01-01T00:00:00Z', i: 'https://example.com', j: [1], k: ['a'], l: { x: true }, m: { x: 1 } },
    [],
    [{ b: 0.5 }, { j: ['a'] }, { k: [1] }, { l: { x: 1 } }, { m: { x: true } }],
  ),
  'number bounds': record(
    { both: 'integer(1..5)', from: 'number(-0.5..)', to: 'number(..2)', open: 'number(>0, <1)', shut: 'integer(>=0, <=3)', above: 'integer(>2)' },
    { both: 1, from: -0.5, to: 2, open: 0.5, shut: 0, above: 3 },
    [{ both: 5, shut: 3 }],
    [{ both: 0 }, { both: 6 }, { from: -1 }, { to: 2.5 }, { open: 0 }, { open: 1 }, { shut: 4 }, { above: 2 }],
  ),
  lengths: record(
    { code: 'string(2..3)', each: 'string(1..2)[]', count: 'string[](2..3)', some: 'array(1..)', grid: 'integer[](..2)[](1..)' },
    { code: 'ab', each: ['a', 'bc'], count: ['long', ''], some: [null], grid: [[1, 2], []] },
    [{ code: '😀😀😀', each: [] }],
    [{ code: '😀' }, { code: 'abcd' }, { each: ['abc'] }, { count: ['a'] }, { some: [] }, { grid: [[1, 2, 3]] }, { grid: [] }],
  ),
  patterns: record(
    { country: '/^[A-Z]{2}$/ # ISO 3166', digit: '/\\d/?', marks: '/^(a|b)#c?$/', word: '/\\bok\\b/' },
    { country: 'NZ', digit: 'a1b', marks: 'a#', word: 'is ok' },
    [{ marks: 'b#c' }],
    [{ country: 'nz' }, { digit: 'ab' }, { marks: 'c#' }, { word: 'token' }],
  ),
  literals: record(
    { level: `'low' | "high"`, one: '1', yes: 'true', mixed: "'a#?|' | 2.5 | false | null", quoted: `'say "hi"' | 'bye'`, maybe: "'x'|null?" },
    { level: 'low', one: 1, yes: true, mixed: 'a#?|', quoted: 'say "hi"' },
    [{ level: 'high', mixed: 2.5, maybe: 'x' }, { mixed: false, maybe: null }, { mixed: null }],
    [{ level: 'LOW' }, { one: 2 }, { yes: false }, { mixed: true }, { level: null }, { maybe: 'y' }],
  ),
  unions: record(
    { note: 'string|null?', id: 'integer(1..) | uuid | null', cells: '(number|boolean)[]', list: 'string[] | null' },
    { note: 'x', id: 1, cells: [1, true], list: ['a'] },
    [{ note: null, id: null, list: null }, { id: '3f2b8c1e-5d4a-4b6f-9a7e-0c1d2e3f4a5b' }],
    [{ note: 1 }, { id: 0 }, { id: 'x' }, { cells: [null] }, { list: [1] }],
  ),
  'inline objects': record(
    { pay: "{kind: 'card', last4: string(4..4),} | {kind: 'bank'; 'the iban': string; bic?: string; memo: string?}" },
    { pay: { kind: 'card', last4: '1234' } },
    [{ pay: { kind: 'bank', 'the iban': 'x', bic: 'y', memo: 'z' } }, { pay: { kind: 'bank', 'the iban': 'x' } }],
    [{ pay: { kind: 'bank', last4: '1234' } }, { pay: { kind: 'cash' } }],
  ),
  'nesting and descriptions': record(
    { $description: 'An order', 'address?': { $description: 'Where to', city: 'string # the town' }, items: [{ qty: 'integer(1..)' }], 'tags?': ['string'], 'Is it safe?': 'boolean' },
    { items: [{ qty: 1 }], 'Is it safe?': true },
    [{ address: { city: 'Oslo' }, tags: ['a'], items: [] }],
    [{ address: null }, { address: {} }, { items: [{ qty: 0 }] }, { 'Is it safe?': undefined }],
  ),
  maps: record(
    { scores: 'map<number(0..1)>', people: 'map<{age: integer} | null>?' },
    { scores: { a: 0.5 }, people: { ada: { age: 36 }, bob: null } },
    [{ scores: {} }],
    [{ scores: { a: 2 } }, { scores: [] }, { people: { ada: {} } }],
  ),
  'closed objects': record(
    { $closed: true, $defs: { Point: { x: 'number' } }, at: 'Point', inner: { a: 'integer' }, open: { $closed: false, b: 'integer' } },
    { at: { x: 1 }, inner: { a: 1 }, open: { b: 1 } },
    [{ open: { b: 1, more: 1 } }],
    [{ more: 1 }, { at: { x: 1, more: 1 } }, { inner: { a: 1, more: 1 } }],
  ),
  definitions: record(
    { $defs: { Code: '/^[a-z]+$/ # a code', Place: { code: 'Code' } }, from: 'Place # the start', to: 'Place|null', via: 'Place[]?', code: 'Code?' },
    { from: { code: 'a' }, to: null },
    [{ to: { code: 'b' }, via: [{ code: 'c' }], code: 'd' }],
    [{ from: null }, { to: { code: 'B' } }, { via: [{}] }],
  ),
  'a list at the root': { shape: [{ id: 'integer' }], valid: [[], [{ id: 1 }, { id: 2 }]], invalid: [{ id: 1 }, [{}]] },
  'a type string at the root': { shape: "'yes' | 'no' | integer(0..1)", valid: ['yes', 0], invalid: ['maybe', 2] },
  'a name at the root': { shape: { $defs: { Id: 'integer(1..)' }, $root: 'Id # the id' }, valid: [1], invalid: [0] },
  'no fields': { shape: {}, valid: [{}, { a: 1 }], invalid: [[], null] },
  anything: { shape: { $root: 'any' }, valid: [null, { a: [1] }], invalid: [] },
  recursion: {
    shape: { $defs: { Tree: { name: 'string', kids: 'Tree[]', next: 'Tree?' } }, $root: 'Tree' },
    valid: [{ name: 'a', kids: [{ name: 'b', kids: [], next: { name: 'c', kids: [] } }] }],
    invalid: [{ name: 'a', kids: [{ name: 'b', kids: [{ kids: [] }] }] }],
    refusedBy: recursion,
  },
  'a string or free form': {
    ...record({ v: 'string | object' }, { v: 'x' }, [{ v: {} }], [{ v: [] }]),
    refusedBy: { openai: clash, anthropic: clash },
  },
  '24 optional fields': record(fields(24, 'integer?'), { f0: 1 }, [], [{ f23: 'x' }]),
  '25 optional fields': { ...record(fields(25, 'integer?'), { f0: 1 }, [], [{ f24: 'x' }]), refusedBy: { anthropic: /at most 24 optional fields/ } },
  '17 unions': { ...record(fields(17, 'string|null'), fields(17, 'x'), [{ f0: null }], [{ f16: 1 }]), refusedBy: { anthropic: /at most 16 fields with a union/ } },
  '10 levels': { shape: nest(10, 'integer'), valid: [nest(10, 1)], invalid: [nest(9, 1)] },
  '11 levels': { shape: nest(11, 'integer'), valid: [nest(11, 1)], invalid: [nest(10, 1)], refusedBy: { openai: /at most 10 levels/ } },
  '1,001 enum values': {
    ...record({ n: [...Array(1001).keys()].join('|') }, { n: 0 }, [{ n: 1000 }], [{ n: 1001 }]),
    refusedBy: { openai: /at most 1000 enum values/ },
  },
};
