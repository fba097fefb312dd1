import 'dart:convert';

import 'package:http/http.dart' as http;

typedef Habit = ({int id, String name, int streak});

class HabitApi {
  HabitApi(this._client, this._base);

  final http.Client _client;
  final Uri _base;

  Future<List<Habit>> list(String today) async {
    final habits = await _get('/api/habits') as List<Object?>;
    return [
      for (final habit in habits.cast<Map<String, Object?>>())
        (id: habit['id'] as int, name: habit['name'] as String, streak: await _streak(habit['id'] as int, today)),
    ];
  }

  Future<void> create(String name) => _post('/api/habits', {'name': name});

  Future<void> checkIn(int id, String date) => _post('/api/habits/$id/checkins', {'date': date});

  Future<int> _streak(int id, String today) async {
    final streak = await _get('/api/habits/$id/streak?on=$today') as Map<String, Object?>;
    return streak['days'] as int;
  }

  Future<Object?> _get(String path) async => jsonDecode(utf8.decode(await _client.readBytes(_base.resolve(path))));

  Future<void> _post(String path, Map<String, String> body) async {
    final headers = {'content-type': 'application/json'};
    final response = await _client.post(_base.resolve(path), headers: headers, body: jsonEncode(body));
    if (response.statusCode != 201) throw http.ClientException('The server answered ${response.statusCode}');
  }
}
