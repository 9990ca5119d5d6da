// Names the icon of a button that has no words, by its shape: a plus, or the dots of a menu.

export function shapeOfIcon(svg: Element): 'plus' | 'dots' | '' {
  const parts = [...svg.querySelectorAll<SVGGeometryElement>('path,line,rect,circle,polygon,polyline')].slice(0, 6)
    .map(part => [part, getComputedStyle(part)] as const).filter(([, style]) => style.fill !== 'none' || style.stroke !== 'none');
  const boxes = parts.map(([part]) => part.getBBox());
  const left = Math.min(...boxes.map(box => box.x)), top = Math.min(...boxes.map(box => box.y));
  const width = Math.max(...boxes.map(box => box.x + box.width)) - left, height = Math.max(...boxes.map(box => box.y + box.height)) - top;
  if (!parts.length || !(width + height > 0)) return '';
  const isInked = (across: number, down: number) => parts.some(([part, style]) => {
    const point = new DOMPoint(left + width * across, top + height * down);
    return (style.fill !== 'none' && part.isPointInFill(point)) || (style.stroke !== 'none' && part.isPointInStroke(point));
  });
  if (Math.max(width, height) > 3 * Math.min(width, height)) {
    const along = Array.from({ length: 21 }, (_, at) => (width > height ? isInked(at / 20, 0.5) : isInked(0.5, at / 20)));
    return along.filter((inked, at) => inked && !along[at - 1]).length === 3 ? 'dots' : '';
  }
  const hasArms = [0.1, 0.3, 0.5, 0.7, 0.9].every(at => isInked(at, 0.5) && isInked(0.5, at));
  const hasCorners = [0.15, 0.85].some(across => [0.15, 0.85].some(down => isInked(across, down)));
  return hasArms && !hasCorners ? 'plus' : '';
}
