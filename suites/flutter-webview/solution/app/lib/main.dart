import 'package:flutter/material.dart';

import 'notes_shell.dart';

void main() => runApp(const MaterialApp(home: NotesShell()));
