// PageRank by power iteration. Each page pulls from those that link to it, and a few pages have very many.
import { grouped, mapValues, times } from '../../harness/data.js';
import { integers, iterate, sparseRows, sumOf, tabulate } from '../arrays.js';

const DAMPING = 0.85;
const HUBS = 5;

// A page with no links gives its rank to all.
const DIVIDE = `
  @kernel fn divide(@index page: u32, ranks: array<f32>, links: array<u32>, shares: array<f32>, stranded: array<f32>) {
    shares[page] = ranks[page] / f32(max(links[page], 1));
    stranded[page] = select(0.0, ranks[page], links[page] == 0);
  }`;

const GATHER = `
  @kernel fn gather(@index page: u32, @range pages: u32, damping: f32, spare: f32,
                    starts: array<u32>, sources: array<u32>, shares: array<f32>, ranks: array<f32>) {
    var sum = 0.0;
    let end = starts[page + 1];
    for (var k = starts[page]; k < end; k++) {
      sum += shares[sources[k]];
    }
    ranks[page] = (1 - damping + damping * spare) / f32(pages) + damping * sum;
  }`;

const SCORE = `
  @kernel fn score(@index page: u32, @range pages: u32, ranks: array<f32>, scores: array<f32>) {
    scores[page] = log2(ranks[page] * f32(pages));
  }`;

export const pagerank = {
  name: 'pagerank',
  sizes: {
    full: { pages: 500_000, hubLinks: 10_000, steps: 10 },
    smoke: { pages: 307, hubLinks: 150, steps: 2 },
  },
  work: ({ pages, hubLinks, steps }) =>
    `${steps} steps of PageRank on ${grouped(pages)} pages, ${HUBS} of them with ${grouped(hubLinks)} links in`,

  inputs({ pages, hubLinks }) {
    const lengths = integers(pages, 1, 16);
    for (const hub of integers(HUBS, 2, pages)) lengths[hub] = hubLinks;
    const { starts, columns } = sparseRows(lengths, 3);
    // The last tenth of the pages link to nothing.
    const sources = columns.map((page) => 0.9 * page);
    const links = new Uint32Array(pages);
    for (let k = 0; k < sources.length; k++) links[sources[k]] += 1;
    return { starts, sources, links };
  },

  async build({ kernel, buffer, temp, fill, reduce }, { pages, steps }, inputs) {
    const [divide, gather, score] = await Promise.all([DIVIDE, GATHER, SCORE].map(kernel));
    const { starts, sources, links } = mapValues(inputs, (array) => buffer(array));
    const [ranks, shares, stranded] = times(3, () => temp('f32', pages));
    const spare = temp('f32', 1);
    const scores = buffer('f32', pages);
    const launch = { range: pages };
    const step = [
      divide({ ranks, links, shares, stranded }, launch),
      reduce('add', stranded, spare),
      gather({ damping: DAMPING, spare, starts, sources, shares, ranks }, launch),
    ];
    const commands = [fill(ranks, 1 / pages), times(steps, () => step), score({ ranks, scores }, launch)];
    return { commands, outputs: { scores } };
  },

  onCpu({ pages, steps }, { starts, sources, links }) {
    function step(ranks) {
      const spare = sumOf(pages, (page) => (links[page] === 0 ? ranks[page] : 0));
      const share = (k) => ranks[sources[k]] / links[sources[k]];
      const pulled = (page) => sumOf(starts[page + 1] - starts[page], (k) => share(starts[page] + k));
      return tabulate(pages, (page) => (1 - DAMPING) / pages + DAMPING * (spare / pages + pulled(page)));
    }
    const ranks = iterate(steps, new Float64Array(pages).fill(1 / pages), step);
    return { scores: ranks.map((rank) => Math.log2(rank * pages)) };
  },
};
