// Highlighting and completion for WGSL, and what the kernel language adds to it.

import {
  acceptCompletion,
  autocompletion,
  completeAnyWord,
  completeFromList,
  ifNotIn,
  moveCompletionSelection,
  selectedCompletion,
  snippetCompletion,
  type Completion,
} from '@codemirror/autocomplete';
import {
  HighlightStyle,
  LanguageSupport,
  StreamLanguage,
  syntaxHighlighting,
  type StringStream,
} from '@codemirror/language';
import { Prec } from '@codemirror/state';
import { keymap, type EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const words = (text: string): string[] => text.trim().split(/\s+/);

const KEYWORDS =
  words(`alias break case const const_assert continue continuing default else enable false fn for if
  let loop override private read read_write return storage struct switch true uniform var while workgroup`);
const TYPES = [
  ...words('array atomic bool ptr f16 f32 i8 i16 i32 i64 u8 u16 u32 u64'),
  ...words('vec2 vec3 vec4').flatMap((vector) => ['', 'f', 'i', 'u', 'h'].map((suffix) => vector + suffix)),
  ...words('mat2x2f mat3x3f mat4x4f'),
  ...words(
    'sampler texture_2d texture_2d_array texture_3d texture_storage_2d texture_storage_2d_array texture_storage_3d',
  ),
];
const FUNCTIONS =
  words(`abs acos all any arrayLength asin atan atan2 atomicAdd atomicAnd atomicExchange atomicLoad
  atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor bitcast ceil clamp combine copy cos cosh countOneBits
  cross determinant distance dot exp exp2 extractBits floor fma fract inverseSqrt length log log2 max min mix normalize
  pack4x8unorm pow reflect round saturate select shape sign sin sinh smoothstep sqrt step storageBarrier tan tanh
  textureDimensions textureLoad textureSampleLevel textureStore random_f32 random_normal random_stream random_u32
  transpose trunc unpack4x8unorm workgroupBarrier workgroupUniformLoad`);
const BUILT_INS = words(
  'global_invocation_id local_invocation_id local_invocation_index num_workgroups workgroup_id',
);
const ATTRIBUTES = {
  '@kernel': '@kernel fn ${name}(@index i: u32, ${x}: array<f32>) {\n\t${}\n}',
  '@index': '@index ${i}: ${u32}',
  '@range': '@range ${n}: ${u32}',
  '@group_size': '@group_size ${size}: ${u32}',
  '@local': '@local ${tile}: array<${f32}>',
  '@reduce': '@reduce(${add}) ${total}: ${f32}',
  '@builtin': '@builtin(${local_invocation_index}) ${l}: u32',
  '@compute': '@compute @workgroup_size(${64})',
  '@group': '@group(0) @binding(${0})',
};

function token(stream: StringStream, state: { commentDepth: number }): string | null {
  if (stream.match('/*')) state.commentDepth++;
  else if (state.commentDepth > 0) {
    if (stream.match('*/')) state.commentDepth--;
    else stream.next();
    return 'comment';
  }
  if (state.commentDepth > 0 || stream.match(/^\/\/.*/)) return 'comment';
  if (stream.match(/^@\w+/)) return 'meta';
  if (stream.match(/^(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[fhiu]?/i)) return 'number';
  if (!stream.match(/^\p{XIDC}+/u)) {
    stream.next();
    return null;
  }
  if (KEYWORDS.includes(stream.current())) return 'keyword';
  if (TYPES.includes(stream.current())) return 'typeName';
  return stream.peek() === '(' ? 'variableName.function' : null;
}

const completions = (labels: string[], type: string): Completion[] =>
  labels.map((label) => ({ label, type }));

const language = StreamLanguage.define({
  name: 'wgsl',
  startState: () => ({ commentDepth: 0 }),
  token,
  languageData: { commentTokens: { line: '//' } },
});

const completeKnownWords = completeFromList([
  ...completions(KEYWORDS, 'keyword'),
  ...completions(TYPES, 'type'),
  ...completions(FUNCTIONS, 'function'),
  ...completions(BUILT_INS, 'constant'),
  ...Object.entries(ATTRIBUTES).map(([label, text]) => snippetCompletion(text, { label, type: 'keyword' })),
]);

function acceptChosenOrFirst(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export const kernelLanguage = new LanguageSupport(language, [
  [completeAnyWord, completeKnownWords].map((source) =>
    language.data.of({ autocomplete: ifNotIn(['comment'], source) }),
  ),
  // Enter takes a suggestion only if the user has chosen one.
  autocompletion({ selectOnOpen: false }),
  Prec.high(keymap.of([{ key: 'Tab', run: acceptChosenOrFirst }])),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, class: 'token-comment' },
      { tag: tags.meta, class: 'token-attribute' },
      { tag: tags.number, class: 'token-number' },
      { tag: tags.keyword, class: 'token-keyword' },
      { tag: tags.typeName, class: 'token-type' },
      { tag: tags.function(tags.variableName), class: 'token-function' },
    ]),
  ),
]);
