import 'package:flutter/material.dart';
import 'package:provider/provider.dart';

import 'habit_store.dart';

class HabitScreen extends StatelessWidget {
  const HabitScreen({super.key});

  @override
  Widget build(BuildContext context) {
    final store = context.watch<HabitStore>();
    return Scaffold(
      appBar: AppBar(title: const Text('Habits')),
      body: ListView(
        children: [
          if (store.problem case final problem?) Text(problem),
          TextField(decoration: const InputDecoration(labelText: 'New habit'), onSubmitted: store.add),
          for (final habit in store.habits)
            ListTile(
              title: Text(habit.name),
              subtitle: Text('Streak: ${habit.streak}'),
              trailing: IconButton(icon: const Icon(Icons.check), onPressed: () => store.checkIn(habit.id)),
            ),
        ],
      ),
    );
  }
}
