// Going to a screen with something to show. That stays out of the address, and so of the history.

let handed = null;

export function goTo(screen, subject) {
  handed = subject;
  if (location.hash === `#${screen}`) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = screen;
}

export function takeSubject() {
  const subject = handed;
  handed = null;
  return subject;
}
