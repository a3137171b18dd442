// Brings a document of an earlier version up to the present one. What comes out is checked like any other.

/** Version 2 only adds to version 1, whose fields all keep their meaning. */
export const migrated = (doc: { version?: unknown }): object =>
  doc.version === 1 ? { ...doc, version: 2 } : doc;
