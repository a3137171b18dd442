/** Unlike an assignment, this tells `any` and wider types from the one wanted. */
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

export declare function gives<Wanted>(): <Actual>(
  promise: Promise<Actual> & (Same<Actual, Wanted> extends true ? unknown : never),
) => void;
