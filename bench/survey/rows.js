// The survey: every feature at sizes that nothing was tuned to, each beside a reference.
import { APP_FEATURES } from './app.js';
import { CONTROL_FEATURES } from './control.js';
import { DEBUG_FEATURES } from './debugging.js';
import { KERNEL_FEATURES } from './kernels.js';
import { LIBRARY_FEATURES } from './library.js';
import { PART_FEATURES } from './parts.js';
import { PICTURE_FEATURES } from './pictures.js';
import { PRIMITIVE_FEATURES } from './primitives.js';
import { REDUCTION_FEATURES } from './reductions.js';
import { ROUND_TRIP_FEATURES } from './round-trips.js';
import { START_UP_FEATURES } from './start-up.js';
import { TRANSFER_FEATURES } from './transfers.js';
import { UPDATE_FEATURES } from './updates.js';

const FEATURES = [
  START_UP_FEATURES,
  KERNEL_FEATURES,
  PART_FEATURES,
  REDUCTION_FEATURES,
  PRIMITIVE_FEATURES,
  LIBRARY_FEATURES,
  CONTROL_FEATURES,
  UPDATE_FEATURES,
  TRANSFER_FEATURES,
  ROUND_TRIP_FEATURES,
  PICTURE_FEATURES,
  APP_FEATURES,
  DEBUG_FEATURES,
].flat();

export const surveyRows = (settings) => FEATURES.flatMap((feature) => feature(settings));
