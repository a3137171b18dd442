function pixels(base64: string): Uint32Array {
  return new Uint32Array(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer);
}

export { pixels };
