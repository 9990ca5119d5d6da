// What an element's colours and class names suggest. Whether that means trouble or work is for the judge to say.

export type Colour = '' | 'red' | 'amber' | 'green';

const ERROR_NAME = /error|danger|warn|fail|invalid|offline|negative|destructive/i;
const SUCCESS_NAME = /success|positive/i;
const LOADER_NAME = /spinner|spin\b|loading|loader|skeleton|shimmer|throbber|busy/i;
const LEAST_SPREAD_OF_A_TINT = 14; // between the strongest and the weakest channel, of 255
const LEAST_SPREAD_OF_A_COLOUR = 50;

// Utility classes such as `invalid:border-red` only say how the element would look, and `no-error` says the opposite.
const CONDITIONAL = /\S*[:[]\S*|\S*\b(no|not|non)[-_]\S*/g;
const MOST_REMEMBERED = 2000;

const meanings = new Map<string, { error: boolean; success: boolean; loader: boolean }>();
export function meaningOf(names: string) {
  let found = meanings.get(names);
  if (!found) {
    const plain = names.replace(CONDITIONAL, '');
    found = { error: ERROR_NAME.test(plain), success: SUCCESS_NAME.test(plain), loader: LOADER_NAME.test(plain) };
    if (meanings.size < MOST_REMEMBERED) meanings.set(names, found);
  }
  return found;
}

export function colourOf([red, green, blue, opacity]: Iterable<number> & ArrayLike<number>, isBackground: boolean): Colour {
  const most = Math.max(red, green, blue), least = Math.min(red, green, blue), spread = most - least;
  if (opacity < 12 || spread < (isBackground && least > 200 ? LEAST_SPREAD_OF_A_TINT : LEAST_SPREAD_OF_A_COLOUR)) return '';
  const sixth = most === red ? (green - blue) / spread : most === green ? 2 + (blue - red) / spread : 4 + (red - green) / spread;
  const hue = (sixth * 60 + 360) % 360;
  if (hue >= 335 || hue < 18) return 'red';
  return hue < 56 ? 'amber' : hue >= 80 && hue < 165 ? 'green' : '';
}

const channels = new Map<string, Uint8ClampedArray>();
let canvas: OffscreenCanvasRenderingContext2D | null = null;

// Styles give colours in many notations, such as `oklch()`. A canvas knows them all.
export function channelsOf(colour: string): Uint8ClampedArray {
  let found = channels.get(colour);
  if (!found) {
    canvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    if (!canvas) return new Uint8ClampedArray(4);
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = 'transparent';
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    found = canvas.getImageData(0, 0, 1, 1).data;
    if (channels.size < MOST_REMEMBERED) channels.set(colour, found);
  }
  return found;
}

export const opacityOf = (colour: string) => channelsOf(colour)[3];
