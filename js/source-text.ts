// Cuts a literal source into declarations, in types alone.
//
// TypeScript stops a type that recurs more than 1,000 times, so nothing here takes a step for each character or line.
// A source may have holes, as `${string}`, where a template has put in text that is not known.

type Blank = ' ' | '\n' | '\t' | '\r';

export type Containing<Part extends string> = `${string}${Part}${string}`;

export type Before<Text, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;

export type AfterLast<Text, Mark extends string> = Text extends `${string}${Mark}${infer Rest}`
  ? AfterLast<Rest, Mark>
  : Text;

export type WithoutEnd<Text, End extends string> = Text extends `${infer Head}${End}` ? Head : Text;

type Without<Text, Part extends string> = Text extends `${infer Head}${Part}${infer Rest}`
  ? Without<`${Head}${Rest}`, Part>
  : Text;

export type Squeezed<Text> = Without<Without<Without<Without<Without<Text, '    '>, ' '>, '\n'>, '\t'>, '\r'>;

/** A record has no required key unless its key is a literal. */
export type HasHole<Text> = Record<never, never> extends Record<Text & string, true> ? true : false;

/** What follows a block comment that has begun. They nest. */
type AfterBlock<Text> = Text extends `${infer Inside}*/${infer Rest}`
  ? Inside extends `${string}/*${infer Inner}`
    ? AfterBlock<AfterBlock<`${Inner}*/${Rest}`>>
    : Rest
  : '';

type AfterLine<Text> = Text extends `${string}\n${infer Rest}` ? Rest : '';

type WithoutBlock<Text> = Text extends `${infer Head}/*${infer Rest}` ? `${Head} ${AfterBlock<Rest>}` : Text;

type WithoutComment<Text> = Text extends `${infer Head}//${infer Rest}`
  ? `${Head}/` extends Containing<'/*'>
    ? WithoutBlock<Text>
    : `${Head} ${AfterLine<Rest>}`
  : WithoutBlock<Text>;

type WithoutRemark<Text> = Text extends `${infer Head}"${infer Rest}`
  ? Head extends Containing<'//' | '/*'>
    ? WithoutComment<Text>
    : `${Head} ${Rest extends `${string}"${infer After}` ? After : Rest}`
  : WithoutComment<Text>;

/** Without comments, and without the quoted texts of `print`. A source of type `any` is one hole. */
export type Uncommented<Text> = string extends Text
  ? string
  : Text extends Containing<'//' | '/*' | '"'>
    ? Uncommented<WithoutRemark<WithoutRemark<WithoutRemark<WithoutRemark<Text>>>>>
    : Text;

/** The text from each `Keyword` to the next `End`, as a union. */
export type Declarations<
  Code,
  Keyword extends string,
  End extends string,
  Found = never,
> = Code extends `${infer Head}${Keyword}${infer Rest}`
  ? [` ${Head}`, Rest] extends [`${string}${Blank | ';' | '}' | ')'}`, `${Blank | '@'}${string}`]
    ? Declarations<Rest, Keyword, End, Found | Before<Rest, End>>
    : Declarations<Rest, Keyword, End, Found>
  : Found;

/** A parameter or a member, without blanks. `lead` has its attributes and its name. */
export interface Field<Lead = unknown, Type = unknown> {
  lead: Lead;
  type: Type;
}

/** From one colon to the next there is a type, a comma, and the next field's lead. Both may hold commas too. */
type NextLead<Between> = Between extends `${string},@${infer Rest}` ? `@${Rest}` : AfterLast<Between, ','>;

type FieldsAfter<Lead, Text, Found> = Text extends `${infer Between}:${infer Rest}`
  ? NextLead<Squeezed<Between>> extends infer Next extends string
    ? FieldsAfter<Next, Rest, Found | Field<Lead, WithoutEnd<Squeezed<Between>, `,${Next}`>>>
    : never
  : Found | Field<Lead, WithoutEnd<WithoutEnd<Squeezed<Text>, ')'>, ','>>;

/** The fields of a struct's body or of a list of parameters, as a union. */
export type Fields<List> = List extends `${infer Lead}:${infer Rest}`
  ? FieldsAfter<Squeezed<Lead>, Rest, never>
  : never;

/** The name that follows a lead's attributes. */
export type NameIn<Lead> = AfterLast<Lead, ')'> & string;
