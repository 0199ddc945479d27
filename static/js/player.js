// Puts a video's frames and its file in place of a player that cannot show it.

class VideoPlayer extends HTMLElement {
  connectedCallback() {
    const video = this.querySelector("video");
    const check = () => {
      // A browser that lacks only the picture's codec reports no error, and plays the sound.
      if (!video.error && !(video.readyState && !video.videoWidth)) return;
      video.remove();
      this.querySelector(".unplayable").hidden = false;
    };
    if (!video) return;
    video.addEventListener("error", check);
    video.addEventListener("loadedmetadata", check);
    // In a focused player the arrow keys seek, so they must not turn to the next photo.
    video.addEventListener("keydown", (event) => {
      if (event.key.startsWith("Arrow")) event.stopPropagation();
    });
    check();
  }
}

customElements.define("video-player", VideoPlayer);
