import 'package:flutter/foundation.dart';

import 'habit_api.dart';

class HabitStore extends ChangeNotifier {
  HabitStore(this._api);

  final HabitApi _api;
  List<Habit> habits = [];
  String? problem;

  String get _today => DateTime.now().toIso8601String().substring(0, 10);

  Future<void> load() => _refreshAfter(Future.value());

  Future<void> add(String name) => _refreshAfter(_api.create(name));

  Future<void> checkIn(int id) => _refreshAfter(_api.checkIn(id, _today));

  Future<void> _refreshAfter(Future<void> change) async {
    try {
      await change;
      habits = await _api.list(_today);
      problem = null;
    } on Exception catch (error) {
      problem = '$error';
    }
    notifyListeners();
  }
}
