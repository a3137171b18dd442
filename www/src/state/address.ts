// The tab's entry in the browser's history, which says what a reload is to open.

/** A draft, or else what the fragment stands for. With neither, a new document. */
export interface Origin {
  readonly draftId?: string;
  readonly fragment?: string;
}

interface Address {
  readonly origin: Origin;
  /** What the address bar shows. */
  readonly shownFragment: string;
}

let address: Address = { origin: {}, shownFragment: '' };

/** After a navigation that opened nothing. */
export function restoreAddress(): void {
  history.replaceState(address.origin, '', location.pathname + location.search + address.shownFragment);
}

export function setAddress(changes: Partial<Address>): void {
  address = { ...address, ...changes };
  restoreAddress();
}

/** Gives nothing in a new tab, unless it follows a link. */
export const originInAddress = (): Origin | null =>
  location.hash ? { fragment: location.hash } : (history.state as Origin | null);
