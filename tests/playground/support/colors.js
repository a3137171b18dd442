// As RGBA8, with red lowest.

export const [RED, GREEN, BLUE, BLACK, WHITE] = [0xff0000ff, 0xff00ff00, 0xffff0000, 0xff000000, 0xffffffff];

/** Of a heat map. */
export const [COLDEST, MIDDLING, HOTTEST, NOT_FINITE] = [0xff040000, 0xff5437bc, 0xffa4fffc, 0xffffe500];
