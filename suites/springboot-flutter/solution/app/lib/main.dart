import 'package:flutter/material.dart';
import 'package:http/http.dart' as http;
import 'package:provider/provider.dart';

import 'habit_api.dart';
import 'habit_screen.dart';
import 'habit_store.dart';

const backend = String.fromEnvironment('BACKEND_URL', defaultValue: 'http://localhost:8080');

Widget habitsApp(http.Client client) => ChangeNotifierProvider(
  create: (_) => HabitStore(HabitApi(client, Uri.parse(backend)))..load(),
  child: const MaterialApp(home: HabitScreen()),
);

void main() => runApp(habitsApp(http.Client()));
