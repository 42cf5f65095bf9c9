export function Brand() {
  return (
    <p class="brand">
      <img src="/portal/icon.svg" alt="" width="26" height="26" />
      Weir
    </p>
  );
}
