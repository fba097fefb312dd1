import 'package:flutter/material.dart';
import 'package:flutter_test/flutter_test.dart';
import 'package:habits/main.dart';
import 'package:http/http.dart' as http;
import 'package:http/testing.dart';

void main() {
  testWidgets('adds a habit and checks in', (tester) async {
    final posts = <String>[];
    final client = MockClient((request) async {
      if (request.method == 'POST') {
        posts.add(request.url.path);
        return http.Response('{}', 201);
      }
      if (request.url.path.endsWith('/streak')) return http.Response('{"days":${posts.length - 1}}', 200);
      return http.Response(posts.isEmpty ? '[]' : '[{"id":7,"name":"Read"}]', 200);
    });
    await tester.pumpWidget(habitsApp(client));
    await tester.enterText(find.byType(TextField), 'Read');
    await tester.testTextInput.receiveAction(TextInputAction.done);
    await tester.pumpAndSettle();
    expect(find.text('Streak: 0'), findsOneWidget);

    await tester.tap(find.byIcon(Icons.check));
    await tester.pumpAndSettle();
    expect(find.text('Streak: 1'), findsOneWidget);
    expect(posts, ['/api/habits', '/api/habits/7/checkins']);
  });

  testWidgets('shows a server error', (tester) async {
    await tester.pumpWidget(habitsApp(MockClient((_) async => http.Response('', 500))));
    await tester.pumpAndSettle();
    expect(find.textContaining('500'), findsOneWidget);
  });
}
