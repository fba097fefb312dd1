import 'dart:convert';

import 'package:flutter/services.dart';
import 'package:share_plus/share_plus.dart';

Future<void> _openShareSheet(String text) => SharePlus.instance.share(ShareParams(text: text));

/// Acts on a message from the page. Returns false for one that it does not understand.
Future<bool> handleMessage(String message, {Future<void> Function(String text) share = _openShareSheet}) async {
  switch (_decode(message)) {
    case {'action': 'copy', 'text': final String text}:
      await Clipboard.setData(ClipboardData(text: text));
      return true;
    case {'action': 'share', 'text': final String text}:
      await share(text);
      return true;
    default:
      return false;
  }
}

Object? _decode(String message) {
  try {
    return jsonDecode(message);
  } on FormatException {
    return null;
  }
}
