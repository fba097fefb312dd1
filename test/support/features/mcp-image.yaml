id: mcp-image
provider: {}
features:
  images: {}
  mcp:
    tools:
      - name: picture
        result:
          image:
            base64: iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR42mP4z8BAEmIY1TCqYfhqAACQ+f8B8u7oVwAAAABJRU5ErkJggg==
turns:
  - prompt: Fetch the picture.
    steps: [{ mcp: { tool: picture } }, { say: It is red. }]
    checks: [{ type: image_sent, mimeType: image/png }]
