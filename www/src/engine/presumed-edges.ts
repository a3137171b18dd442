// The runtime knows no edges of a node with an error, and only some of the nodes around and inside it. Presuming
// the rest holds the drawing still, and keeps out a stated edge that would close a cycle once the error is mended.

import type { Edge } from '../document/edges.js';
import { allBodies, allNodes, namesUsedIn, nodesIn } from '../document/lookup.js';
import type { Doc, DocNode } from '../document/schema.js';
import type { Findings } from './build.js';

/** A version of the document, with its automatic edges. */
export interface Examined extends Findings {
  readonly doc: Doc;
}

function idsInDoubt({ doc, problems }: Examined): Set<string> {
  const brokenIds = new Set(problems.filter(({ about }) => about === 'node').map(({ name }) => name));
  const isBroken = ({ id }: DocNode): boolean => brokenIds.has(id);
  const around = allNodes(doc).filter((node) => nodesIn([node]).some(isBroken));
  return new Set([...around, ...nodesIn(around.filter(isBroken))].map(({ id }) => id));
}

/** Those of the edges that are within the body, pointing in the order that it has now. */
function within(body: readonly DocNode[], edges: readonly Edge[]): Edge[] {
  const positions = new Map(body.map(({ id }, position) => [id, position]));
  return edges
    .filter((edge) => edge.every((id) => positions.has(id)))
    .map(([one, other]) => (positions.get(one)! < positions.get(other)! ? [one, other] : [other, one]));
}

/** The edges among the users of one buffer, if the `writers` write it and the others read it. */
function edgesThrough(users: readonly string[], writers: ReadonlySet<string>): Edge[] {
  const edges: Edge[] = [];
  let lastWriter: string | undefined;
  let readers: string[] = [];
  for (const id of users) {
    if (lastWriter) edges.push([lastWriter, id]);
    if (writers.has(id)) {
      edges.push(...readers.map((reader): Edge => [reader, id]));
      lastWriter = id;
      readers = [];
    } else readers.push(id);
  }
  return edges;
}

/**
 * The edges that were found, and those presumed for the nodes in doubt. Such a node keeps its edges from the last
 * `sound` version, and is taken to write any buffer that it did not use there.
 */
export function withPresumedEdges(found: Examined, sound: Examined | undefined): readonly Edge[] {
  const doubted = idsInDoubt(found);
  if (doubted.size === 0) return found.edges;
  const { doc } = found;
  const namesByNode = (nodes: DocNode[]) => new Map(nodes.map((node) => [node.id, namesUsedIn([node])]));
  const uses = namesByNode(allNodes(doc));
  const formerUses = namesByNode(sound ? allNodes(sound.doc) : []);
  const former = (sound?.edges ?? []).filter((edge) => edge.some((id) => doubted.has(id)));

  const presumed = allBodies(doc).flatMap((body) => [
    ...within(body, former),
    ...[...doc.buffers, ...(doc.textures ?? [])].flatMap(({ name }) => {
      const users = body.map(({ id }) => id).filter((id) => uses.get(id)!.has(name));
      const newUsers = users.filter((id) => doubted.has(id) && !formerUses.get(id)?.has(name));
      return edgesThrough(users, new Set(newUsers));
    }),
  ]);
  return [...new Map([...found.edges, ...presumed].map((edge) => [String(edge), edge])).values()];
}
