import 'package:flutter/material.dart';
import 'package:flutter/services.dart';
import 'package:flutter_test/flutter_test.dart';
import 'package:notes/bridge.dart';
import 'package:notes/notes_shell.dart';
import 'package:webview_flutter_platform_interface/webview_flutter_platform_interface.dart';

class FakeController extends PlatformWebViewController {
  FakeController(super.params) : super.implementation();

  final channels = <String, JavaScriptChannelParams>{};
  Uri? loaded;

  @override
  Future<void> setJavaScriptMode(JavaScriptMode javaScriptMode) async {}

  @override
  Future<void> addJavaScriptChannel(JavaScriptChannelParams channel) async {
    channels[channel.name] = channel;
  }

  @override
  Future<void> loadRequest(LoadRequestParams params) async {
    loaded = params.uri;
  }
}

class FakeView extends PlatformWebViewWidget {
  FakeView(super.params) : super.implementation();

  @override
  Widget build(BuildContext context) => const SizedBox();
}

class FakePlatform extends WebViewPlatform {
  late FakeController controller;

  @override
  PlatformWebViewController createPlatformWebViewController(PlatformWebViewControllerCreationParams params) =>
      controller = FakeController(params);

  @override
  PlatformWebViewWidget createPlatformWebViewWidget(PlatformWebViewWidgetCreationParams params) => FakeView(params);
}

void main() {
  testWidgets('loads the notes page and copies what it sends', (tester) async {
    final platform = FakePlatform();
    WebViewPlatform.instance = platform;
    final copied = <Object?>[];
    tester.binding.defaultBinaryMessenger.setMockMethodCallHandler(SystemChannels.platform, (call) async {
      if (call.method == 'Clipboard.setData') copied.add(call.arguments);
      return null;
    });

    await tester.pumpWidget(const MaterialApp(home: NotesShell()));
    expect(platform.controller.loaded?.path, '/notes');

    const message = JavaScriptMessage(message: '{"action":"copy","text":"Oolong"}');
    platform.controller.channels['NotesBridge']!.onMessageReceived(message);
    await tester.pump();
    expect(copied, [
      {'text': 'Oolong'},
    ]);
  });

  test('shares text', () async {
    final shared = <String>[];
    await handleMessage('{"action":"share","text":"Oolong"}', share: (text) async => shared.add(text));
    expect(shared, ['Oolong']);
  });

  test('ignores what it does not understand', () async {
    expect(await handleMessage('not json'), isFalse);
    expect(await handleMessage('{"action":"erase","text":""}'), isFalse);
  });
}
