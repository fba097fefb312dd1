id: images
features: { images: {} }
provider: {}
files:
  red.png:
    {
      base64: iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR42mP4z8BAEmIY1TCqYfhqAACQ+f8B8u7oVwAAAABJRU5ErkJggg==,
    }
turns:
  - prompt: Look at the picture.
    steps: [{ read: red.png }, { say: It is red. }]
    checks:
      - { type: image_sent }
      - { type: image_sent, request: first, sent: false }
