import 'package:flutter/material.dart';
import 'package:webview_flutter/webview_flutter.dart';

const backend = String.fromEnvironment('BACKEND_URL', defaultValue: 'http://localhost:8080');

class NotesShell extends StatefulWidget {
  const NotesShell({super.key});

  @override
  State<NotesShell> createState() => _NotesShellState();
}

class _NotesShellState extends State<NotesShell> {
  final _controller = WebViewController()
    ..setJavaScriptMode(JavaScriptMode.unrestricted)
    ..loadRequest(Uri.parse('$backend/notes'));

  @override
  Widget build(BuildContext context) => Scaffold(body: SafeArea(child: WebViewWidget(controller: _controller)));
}
